#include "keeping.hpp"

#include <pthread.h>

#include <atomic>
#include <onepass/array.hpp>
#include <thread>

#include "device/queue.hpp"
#include "device/serial_thread.hpp"
#include "interpreter.hpp"

namespace onepass::python {
namespace {
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<int> unreturned = 0;
[[maybe_unused]] const int forgets_the_parents = pthread_atfork(nullptr, nullptr, [] { unreturned = 0; });

class Owners {
 public:
  Owners() { ++unreturned; }
  Owners(const Owners&) = delete;
  Owners& operator=(const Owners&) = delete;
  ~Owners() { --unreturned; }

  void add(std::shared_ptr<const void> owner) { kept_.push_back(std::move(owner)); }
  void give_back() {
    with_python([this] { kept_.clear(); });
  }

 private:
  std::vector<std::shared_ptr<const void>> kept_;
};

/// What one thread's calls on one stream keep within a millisecond. A callback for each call, and the fight for the GIL
/// that follows it, would cost more than the call.
struct Batch {
  explicit Batch(const Stream& stream) : queue(stream.queue()) {
    const Shape nothing{{.form = Form::vector}, 0};
    token = Array::borrow(nothing, Strides::dense(nothing), nullptr, stream.device(),
                          [owners = owners] { owners->give_back(); });
  }

  std::shared_ptr<device::Queue> queue;
  Clock::time_point closes = Clock::now() + 1ms;
  std::shared_ptr<Owners> owners = std::make_shared<Owners>();
  /// Released once it is dropped and the work that it was lent to is done.
  Array token;
};

std::shared_ptr<Batch> open_batch(const Stream& stream) {
  static auto& closer = *new device::SerialThread;
  thread_local std::weak_ptr<Batch> latest;
  std::shared_ptr<Batch> batch = latest.lock();
  if (batch && batch->queue == stream.queue() && Clock::now() < batch->closes) return batch;
  latest = batch = std::make_shared<Batch>(stream);
  closer.submit([batch] { std::this_thread::sleep_until(batch->closes); });
  return batch;
}

/// Work that takes longer must not hold the exit up.
void wait_briefly_for_all() {
  const nb::gil_scoped_release released;
  static const Clock::time_point limit = Clock::now() + 2s;
  while (unreturned > 0 && Clock::now() < limit) std::this_thread::sleep_for(1ms);
}

}  // namespace

void keep_until_done(const Stream& stream, std::shared_ptr<const void> owner) {
  if (stream.queue()->capturing()) return stream.queue()->retain_in_graph(std::move(owner));
  const std::shared_ptr<Batch> batch = open_batch(stream);
  batch->owners->add(std::move(owner));
  const Loan use = batch->token.lend(stream, Access::read);
}

void give_back_first_at_exit() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(wait_briefly_for_all));
}

}  // namespace onepass::python
