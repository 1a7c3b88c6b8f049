#include "cuda/event.hpp"

#include "device/serial_thread.hpp"

namespace onepass::cuda {
namespace {
using Action = std::function<void(std::exception_ptr)>;

device::SerialThread& relay() {
  static auto& thread = *new device::SerialThread;
  return thread;
}

std::exception_ptr failure_for(Status status) try {
  check(status, "finish the stream's work");
  return nullptr;
} catch (const Error&) {
  return std::current_exception();
}

}  // namespace

void in_callback(Handle stream, std::function<void(Status)> action) {
  using Callback = std::function<void(Status)>;
  const auto run = [](Handle, Status status, void* data) {
    (*std::unique_ptr<Callback>(static_cast<Callback*>(data)))(status);
  };
  auto* data = new Callback(std::move(action));
  if (const Status status = driver().stream_add_callback(stream, run, data, 0); status != success)
    run(stream, status, data);
}

void after_stream(Handle stream, Action action) {
  in_callback(stream, [owned = std::make_shared<Action>(std::move(action))](Status status) mutable {
    relay().submit([status, moved = std::move(owned)] { (*moved)(failure_for(status)); });
  });
}

void retain_in_capture(Handle stream, std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  constexpr std::string_view action = "keep memory for a graph";
  constexpr unsigned no_destructor_sync = 1;
  constexpr unsigned move_reference = 1;
  int capturing = 0;
  Handle graph = nullptr;
  Handle object = nullptr;
  check(driver().stream_capture_info(stream, &capturing, nullptr, &graph, nullptr, nullptr), action);
  auto owned = std::make_unique<Owner>(std::move(owner));
  const auto drop = [](void* data) { relay().submit([data] { delete static_cast<Owner*>(data); }); };
  check(driver().user_object_create(&object, owned.get(), drop, 1, no_destructor_sync), action);
  [[maybe_unused]] const Owner* now_the_graphs = owned.release();
  check(driver().graph_retain(graph, object, 1, move_reference), action);
}

}  // namespace onepass::cuda
