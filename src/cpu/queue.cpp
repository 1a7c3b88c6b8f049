#include "cpu/queue.hpp"

#include <hwy/targets.h>
#include <tbb/info.h>

#include <cstring>

#include "base/fail.hpp"
#include "cpu/algorithm.hpp"
#include "cpu/duration.hpp"
#include "cpu/pool.hpp"
#include "cpu/tiles.hpp"
#include "device/failure.hpp"

namespace onepass::cpu {
namespace {
using device::SerialThread;

class HostMark : public device::Mark {
 public:
  explicit HostMark(SerialThread::Point point) : point_(std::move(point)) {}
  bool ready() override { return point_.reached(); }
  void wait() override {
    point_.help();
    if (const std::exception_ptr failure = point_.failure()) std::rethrow_exception(failure);
  }
  std::function<void()> waiter() override {
    return [mark = *this]() mutable { mark.wait(); };
  }

 private:
  SerialThread::Point point_;
};

// A kernel's failure is the thread's own, and passes to the queues that wait for it. A host function's does not.
class HostQueue : public device::Queue {
 public:
  explicit HostQueue(Pool& pool) : pool_(pool) {}

  /// As on a GPU, a caller far ahead of the device is held up, which keeps the backlog's memory bounded.
  void submit_kernel(std::function<void()> work) {
    constexpr std::uint64_t max_backlog = 4096;
    thread_.limit_backlog(max_backlog);
    thread_.submit_work(std::move(work));
  }

  /// Does brief work in the call, unless earlier work is unfinished or has failed. Says whether it did.
  template <class Work>
  bool runs_here(bool is_brief, const Work& work) {
    return is_brief && thread_.run_if_idle(std::cref(work));
  }

  Device device() const override { return Device::cpu(); }
  std::shared_ptr<device::Executable> load(std::shared_ptr<const plan::Kernel> kernel) override;

  void* allocate(i64 bytes, bool pinned) override {
    void* memory = pool_.take(bytes, pinned ? nullptr : &thread_);
    if (memory == nullptr) fail("cpu is out of memory: {} bytes were requested", bytes);
    return memory;
  }

  void release(void* memory, i64 bytes, bool /*pinned*/, std::span<Queue* const> users) override {
    // Waiting here would hold this queue's later work up behind the other users'.
    std::optional<SerialThread> waiter;
    for (Queue* user : users) {
      if (user == this || user->idle()) continue;
      if (!waiter) waiter.emplace().submit([own = thread_.now()] { own.wait(); });
      waiter->submit([other = static_cast<HostQueue*>(user)->thread_.now()] { other.wait(); });
    }
    pool_.give_back(memory, bytes, waiter ? *waiter : thread_);
  }

  void zero(void* memory, const device::Rows& rows) override {
    const auto work = [=] {
      for (i64 row = 0; row < rows.count; ++row)
        std::memset(static_cast<std::byte*>(memory) + row * rows.pitch, 0, rows.bytes);
    };
    if (!runs_here(is_brief(rows), work)) thread_.submit(work);
  }

  void upload(void* memory, std::span<const std::byte> host) override {
    if (idle()) {
      std::memcpy(memory, host.data(), host.size());
    } else {
      thread_.submit(
          [memory, copy = std::vector(host.begin(), host.end())] { std::memcpy(memory, copy.data(), copy.size()); });
    }
  }

  void copy(void* to, i64 to_pitch, const void* from, const device::Rows& rows) override {
    const auto work = [=] {
      for (i64 row = 0; row < rows.count; ++row) {
        std::memcpy(static_cast<std::byte*>(to) + row * to_pitch,
                    static_cast<const std::byte*>(from) + row * rows.pitch, rows.bytes);
      }
    };
    if (!runs_here(is_brief(rows), work)) thread_.submit_work(work);
  }

  void download(void* host, const void* memory, const device::Rows& rows) override {
    copy(host, rows.bytes, memory, rows);
    thread_.now().help();
  }

  void wait_for(device::Mark& mark) override { thread_.submit(mark.waiter()); }
  void wait_for(Queue& other) override { wait_for(*other.record()); }
  std::shared_ptr<device::Mark> record() override { return std::make_shared<HostMark>(thread_.now()); }
  bool idle() override { return thread_.now().reached() && !thread_.now().failure(); }

  void synchronize() override {
    HostMark(thread_.now()).wait();
    if (const std::exception_ptr failure = failure_->get()) std::rethrow_exception(failure);
  }

  void call(std::function<void()> function) override {
    thread_.submit(
        [failure = failure_, function = std::move(function)]() mutable { failure->catch_from(std::move(function)); });
  }

  void notify(std::function<void(std::exception_ptr)> action, bool /*used*/) override {
    thread_.submit([before = thread_.now(), failure = failure_, action = std::move(action)] {
      action(before.failure() ? before.failure() : failure->get());
    });
  }

 private:
  static bool is_brief(const device::Rows& rows) {
    return 2 * byte_ns * static_cast<double>(round_up(rows.bytes, cache_line_bytes) * rows.count) < hand_off_ns;
  }

  Pool& pool_;
  SerialThread thread_{true};
  std::shared_ptr<device::Failure> failure_ = std::make_shared<device::Failure>();
};

class HostTask : public device::Task {
 public:
  HostTask(std::shared_ptr<const Compiled> compiled, device::Bindings bindings)
      : launch_(std::make_shared<const Launch>(std::move(compiled), std::move(bindings))) {}

  void enqueue(device::Queue& queue, void* /*scratch*/) const override {
    if (const auto& histogram = launch_->kernel().histogram)
      device::zero_counts(queue, launch_->bindings().buffers[histogram->buffer], launch_->bindings().items);
    auto& host = static_cast<HostQueue&>(queue);
    if (!host.runs_here(launch_->is_brief(), [&] { launch_->run(); }))
      host.submit_kernel([launch = launch_] { launch->run(); });
  }

 private:
  std::shared_ptr<const Launch> launch_;
};

class HostExecutable : public device::Executable {
 public:
  explicit HostExecutable(std::shared_ptr<const plan::Kernel> kernel)
      : compiled_(std::make_shared<Compiled>(std::move(kernel))) {}

  std::unique_ptr<device::Task> bind(device::Bindings bindings) override {
    return std::make_unique<HostTask>(compiled_, std::move(bindings));
  }

 private:
  std::shared_ptr<const Compiled> compiled_;
};

class OpaqueTask : public device::Task {
 public:
  explicit OpaqueTask(std::function<void()> work) : work_(std::move(work)) {}
  void enqueue(device::Queue& queue, void* /*scratch*/) const override {
    static_cast<HostQueue&>(queue).submit_kernel(work_);
  }

 private:
  std::function<void()> work_;
};

class OpaqueExecutable : public device::Executable {
 public:
  explicit OpaqueExecutable(std::shared_ptr<const plan::Kernel> kernel) : kernel_(std::move(kernel)) {}
  std::unique_ptr<device::Task> bind(device::Bindings bindings) override {
    return std::make_unique<OpaqueTask>(
        [body = Algorithm::find(kernel_->opaque.algorithm), call = plan::Call(*kernel_, bindings)] { body(call); });
  }

 private:
  std::shared_ptr<const plan::Kernel> kernel_;
};

std::shared_ptr<device::Executable> HostQueue::load(std::shared_ptr<const plan::Kernel> kernel) {
  if (kernel->skeleton == plan::Skeleton::opaque) return std::make_shared<OpaqueExecutable>(std::move(kernel));
  return std::make_shared<HostExecutable>(std::move(kernel));
}

class HostBackend : public device::Backend {
 public:
  std::shared_ptr<device::Queue> make_queue() override { return std::make_shared<HostQueue>(pool_); }
  void synchronize() override { SerialThread::wait_for_streams(); }
  MemoryFigures memory() override { return pool_.figures(); }
  void set_pool_cap(i64 bytes) override { pool_.set_cap(bytes); }
  void trim() override { pool_.trim(); }

  std::shared_ptr<void> borrow(i64 bytes) {
    void* taken = pool_.take(bytes, nullptr);
    if (taken == nullptr) throw std::bad_alloc();
    return {taken, [this, bytes](void* memory) { pool_.give_back(memory, bytes, nobody_); }};
  }

 private:
  Pool pool_;
  /// Never has work, so what it gives back is free at once.
  SerialThread nobody_;
};

}  // namespace

device::Backend& backend() {
  static HostBackend& host = *new HostBackend;
  return host;
}

std::shared_ptr<void> borrow_scratch(i64 bytes) { return static_cast<HostBackend&>(backend()).borrow(bytes); }

std::string description() {
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return fmt::format("{} threads, {}", tbb::info::default_concurrency(), hwy::TargetName(targets & -targets));
}

}  // namespace onepass::cpu
