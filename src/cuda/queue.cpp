#include "cuda/queue.hpp"

#include <atomic>
#include <cstring>
#include <future>

#include "cuda/executable.hpp"
#include "cuda/host_calls.hpp"

namespace onepass::cuda {
namespace {

/// The driver's two-dimensional calls refuse larger pitches.
bool fits_2d(i64 rows, i64 pitch) { return rows > 1 && pitch < (i64{1} << 31); }

// Destroying a stream does not block, and lets its work finish.
using OwnedStream = std::unique_ptr<void, Status (*)(Handle)>;

OwnedStream create_stream(const Gpu& gpu) {
  const Gpu::Current current(gpu);
  Handle stream = nullptr;
  check(driver().stream_create(&stream, stream_non_blocking), "create a stream");
  return {stream, [](Handle made) { return driver().stream_destroy(made); }};
}

class EventMark : public device::Mark {
 public:
  explicit EventMark(const Gpu& gpu) : gpu_(gpu) {}
  bool ready() override {
    const Gpu::Current current(gpu_);
    return event->ready();
  }
  void wait() override {
    const Gpu::Current current(gpu_);
    check(driver().event_synchronize(event->handle()), "finish the work before an event");
  }

  std::function<void()> waiter() override {
    const Gpu::Current current(gpu_);
    const OwnedStream watcher = create_stream(gpu_);
    auto reached = std::make_shared<std::promise<Status>>();
    check(driver().stream_wait_event(watcher.get(), event->handle(), 0), "watch an event");
    const std::shared_future status = reached->get_future().share();
    in_callback(watcher.get(), [reached](Status outcome) { reached->set_value(outcome); });
    return [status] { check(status.get(), "finish the work before an event"); };
  }

  const std::shared_ptr<const CudaEvent> event = std::make_shared<CudaEvent>();

 private:
  const Gpu& gpu_;
};

// Once its user has the handle, a stream may be capturing, or gone, by the time that another queue must wait for it or
// its memory is dropped. So from then on each batch of work ends by recording `latest_`, and only that is waited for.
class StreamQueue : public device::Queue, public RecentBlocks::User, public std::enable_shared_from_this<StreamQueue> {
 public:
  StreamQueue(Gpu& gpu, OwnedStream owned, Handle stream)
      : gpu_(gpu), owned_(std::move(owned)), stream_(stream), exposed_(!owned_) {}

  Device device() const override { return Device::cuda(gpu_.index()); }
  void* native_handle() const override { return stream_; }

  std::shared_ptr<device::Executable> load(std::shared_ptr<const plan::Kernel> kernel) override {
    return make_executable(gpu_, std::move(kernel));
  }

  void* allocate(i64 bytes, bool pinned) override {
    const Gpu::Current current(gpu_);
    if (pinned) return gpu_.pinned().take(bytes);
    if (capturing()) fail("memory cannot be allocated while a stream is being captured; prepare the pipeline first");
    void* memory = gpu_.recent().take(bytes, *this);
    if (memory != nullptr) return memory;
    const auto ask_pool = [&] { return driver().allocate(&memory, bytes, gpu_.pool(), stream_); };
    Status status = ask_pool();
    if (status == out_of_memory && gpu_.recent().free()) status = ask_pool();
    if (status == out_of_memory) fail("{} is out of memory: {} bytes were requested", to_string(device()), bytes);
    check(status, "allocate memory");
    checkpoint();
    return memory;
  }

  void release(void* memory, i64 bytes, bool pinned, std::span<Queue* const> users) override {
    const Gpu::Current current(gpu_);
    if (users.size() == 1 && !pinned && !exposed_) return gpu_.recent().keep(memory, bytes, shared_from_this());
    // Waiting for other users on this stream would hold its later work up.
    Handle stream = users.size() == 1 && is_usable() ? stream_ : follower();
    for (Queue* user : users) {
      if (user != this) wait_on(stream, static_cast<StreamQueue*>(user)->latest());
    }
    if (pinned) return gpu_.pinned().give_back(memory, bytes, stream);
    check(driver().release(memory, stream), "free memory");
  }

  void free(void* memory) override {
    check(driver().release(memory, is_usable() ? stream_ : follower()), "free memory");
  }

  void zero(void* memory, const device::Rows& rows) override {
    const Gpu::Current current(gpu_);
    if (fits_2d(rows.count, rows.pitch))
      return check(driver().set_2d(memory, rows.pitch, 0, rows.bytes, rows.count, stream_), "clear memory");
    for (i64 row = 0; row < rows.count; ++row) {
      check(driver().set(static_cast<std::byte*>(memory) + row * rows.pitch, 0, rows.bytes, stream_), "clear memory");
    }
  }

  void upload(void* memory, std::span<const std::byte> host) override {
    const Gpu::Current current(gpu_);
    gpu_.pinned().upload(memory, host, stream_);
  }

  // In pieces through pinned memory. A copy to ordinary memory would wait for the stream inside the driver, and keep
  // other threads out of it meanwhile.
  void download(void* host, const void* memory, const device::Rows& rows) override {
    constexpr i64 piece = 4 << 20;
    const Gpu::Current current(gpu_);
    const i64 width = std::min(rows.bytes, piece);
    const i64 height = std::min(rows.count, piece / width);
    gpu_.pinned().with_block(width * height, stream_, [&](void* staged) {
      for (i64 row = 0; row < rows.count; row += height) {
        for (i64 offset = 0; offset < rows.bytes; offset += width) {
          const device::Rows part{std::min(width, rows.bytes - offset), std::min(height, rows.count - row), rows.pitch};
          copy(staged, part.bytes, static_cast<const std::byte*>(memory) + row * rows.pitch + offset, part);
          record()->wait();
          std::memcpy(static_cast<std::byte*>(host) + row * rows.bytes + offset, staged, part.bytes * part.count);
        }
      }
    });
  }

  void copy(void* to, i64 to_pitch, const void* from, const device::Rows& rows) override {
    const Gpu::Current current(gpu_);
    const auto size = [](i64 value) { return static_cast<std::size_t>(value); };
    if (fits_2d(rows.count, std::max(rows.pitch, to_pitch))) {
      const Copy2d copy{{.address = from, .pitch = size(rows.pitch)},
                        {.address = to, .pitch = size(to_pitch)},
                        size(rows.bytes),
                        size(rows.count)};
      return check(driver().copy_2d(&copy, stream_), "copy");
    }
    for (i64 row = 0; row < rows.count; ++row) {
      check(driver().copy(static_cast<std::byte*>(to) + row * to_pitch,
                          static_cast<const std::byte*>(from) + row * rows.pitch, rows.bytes, stream_),
            "copy");
    }
  }

  void wait_for(device::Mark& mark) override {
    const Gpu::Current current(gpu_);
    wait_on(stream_, static_cast<EventMark&>(mark).event);
  }

  void wait_for(Queue& other) override {
    constexpr unsigned from_outside_the_graph = 1;
    const Gpu::Current current(gpu_);
    const std::shared_ptr<const CudaEvent>& event = static_cast<StreamQueue&>(other).latest();
    if (!capturing()) return wait_on(stream_, event);
    retain_in_graph(event);
    wait_on(stream_, event, from_outside_the_graph);
  }

  std::shared_ptr<device::Mark> record() override {
    const Gpu::Current current(gpu_);
    auto mark = std::make_shared<EventMark>(gpu_);
    mark->event->record(stream_);
    return mark;
  }

  bool idle() override {
    const Gpu::Current current(gpu_);
    return exposed_ ? latest_->ready() : driver().stream_query(stream_) != not_ready;
  }

  void synchronize() override {
    const Gpu::Current current(gpu_);
    gpu_.recent().free(this);  // the pool can give up only what was freed before a wait
    check(driver().stream_synchronize(stream_), "finish the stream's work");
    if (const std::exception_ptr failure = calls_->failure()) std::rethrow_exception(failure);
  }

  void call(std::function<void()> function) override {
    const Gpu::Current current(gpu_);
    calls_->enqueue(stream_, std::move(function));
    checkpoint();
  }

  void notify(std::function<void(std::exception_ptr)> action, bool used) override {
    const Gpu::Current current(gpu_);
    after_stream(used ? stream_ : follower(),
                 [calls = calls_, action = std::move(action)](const std::exception_ptr& failure) {
                   action(failure ? failure : calls->failure());
                 });
  }

  void expose() override {
    if (exposed_) return;
    const Gpu::Current current(gpu_);
    gpu_.recent().free(this);
    latest();  // so that another thread never sees the flag before the event
    exposed_ = true;
    checkpoint();
  }

  void checkpoint() override {
    if (!exposed_) return;
    const Gpu::Current current(gpu_);
    latest_->record(stream_);
  }

  bool capturing() override {
    if (!exposed_) return false;
    const Gpu::Current current(gpu_);
    int status = 0;
    return driver().stream_is_capturing(stream_, &status) == success && status != 0;
  }

  void retain_in_graph(std::shared_ptr<const void> owner) override {
    const Gpu::Current current(gpu_);
    retain_in_capture(stream_, std::move(owner));
  }

  void fork_and_join(int lanes, const std::function<void(std::span<Queue* const>)>& work) {
    const Gpu::Current current(gpu_);
    const std::lock_guard lock(sides_mutex_);
    if (!junction_) junction_ = std::make_shared<CudaEvent>();
    while (std::ssize(sides_) < lanes - 1) sides_.push_back(make_queue(gpu_));
    std::vector<Queue*> queues{this};
    const auto join = [&] {
      for (const Queue* side : std::span(queues).subspan(1)) {
        junction_->record(side->native_handle());
        wait_on(stream_, junction_);
      }
    };
    try {
      junction_->record(stream_);
      for (const auto& side : std::span(sides_).first(lanes - 1)) {
        wait_on(side->native_handle(), junction_);
        queues.push_back(side.get());
      }
      work(queues);
    } catch (...) {
      join();  // what was queued still uses memory that only this stream keeps alive
      throw;
    }
    join();
  }

 private:
  static void wait_on(Handle stream, const std::shared_ptr<const CudaEvent>& event, unsigned flags = 0) {
    check(driver().stream_wait_event(stream, event->handle(), flags), "order two streams");
  }

  bool is_usable() { return owned_ && !capturing(); }

  const std::shared_ptr<const CudaEvent>& latest() {
    if (!exposed_) latest_->record(stream_);
    return latest_;
  }

  /// A stream of our own that has just been made to wait for this one.
  Handle follower() {
    std::call_once(follower_made_, [&] { follower_ = create_stream(gpu_); });
    wait_on(follower_.get(), latest());
    return follower_.get();
  }

  Gpu& gpu_;
  OwnedStream owned_;
  Handle stream_;
  std::atomic<bool> exposed_;
  std::shared_ptr<const CudaEvent> latest_ = std::make_shared<CudaEvent>();
  std::shared_ptr<HostCalls> calls_ = std::make_shared<HostCalls>(gpu_);
  std::once_flag follower_made_;
  OwnedStream follower_{nullptr, nullptr};
  std::mutex sides_mutex_;
  /// No other queue shares them, since they stay in this one's capture until it ends.
  std::vector<std::shared_ptr<Queue>> sides_;
  std::shared_ptr<const CudaEvent> junction_;
};

}  // namespace

std::shared_ptr<device::Queue> make_queue(Gpu& gpu) {
  const Gpu::Current current(gpu);
  OwnedStream stream = create_stream(gpu);
  Handle handle = stream.get();
  return std::make_shared<StreamQueue>(gpu, std::move(stream), handle);
}

void fork_and_join(device::Queue& queue, int lanes, const std::function<void(std::span<device::Queue* const>)>& work) {
  static_cast<StreamQueue&>(queue).fork_and_join(lanes, work);
}

std::shared_ptr<device::Queue> wrap_stream(Gpu& gpu, Handle stream) {
  const Gpu::Current current(gpu);
  Handle context = nullptr;
  check(driver().stream_context(stream, &context), "inspect the stream");
  if (context != gpu.context()) fail("the stream does not belong to the primary context of cuda:{}", gpu.index());
  return std::make_shared<StreamQueue>(gpu, OwnedStream(nullptr, nullptr), stream);
}

}  // namespace onepass::cuda
