#include "cpu/queue.hpp"

#include <hwy/targets.h>
#include <sys/mman.h>
#include <tbb/info.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/fail.hpp"
#include "cpu/serial_thread.hpp"
#include "cpu/tiles.hpp"

namespace onepass::cpu {
namespace {

class HostQueue : public device::Queue {
 public:
  HostQueue() = default;
  HostQueue(const HostQueue&) = delete;
  HostQueue& operator=(const HostQueue&) = delete;
  ~HostQueue() override {
    thread_.reset();
    for (const Block& block : spare_) std::free(block.memory);
  }

  void submit(std::function<void()> job) { thread_->submit(std::move(job)); }

  Device device() const override { return Device::cpu(); }
  std::shared_ptr<device::Executable> load(std::shared_ptr<const plan::Kernel> kernel) override;

  // Work on this queue runs in order, so a released block can be handed out again at once. That spares large arrays
  // their page faults.
  void* allocate(i64 bytes) override {
    {
      const std::lock_guard lock(mutex_);
      const auto found =
          std::find_if(spare_.rbegin(), spare_.rend(), [&](const Block& block) { return block.bytes == bytes; });
      if (found != spare_.rend()) {
        void* memory = found->memory;
        spare_bytes_ -= bytes;
        spare_.erase(std::next(found).base());
        return memory;
      }
    }
    constexpr i64 huge_page = 2 << 20;
    const i64 alignment = bytes >= 2 * huge_page ? huge_page : 64;
    void* memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
    if (memory == nullptr) fail("cpu is out of memory: {} bytes were requested", bytes);
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void release(void* memory, i64 bytes) override {
    constexpr i64 max_spare_bytes = 512 << 20;
    constexpr std::size_t max_spare_blocks = 32;
    const std::lock_guard lock(mutex_);
    spare_.push_back({memory, bytes});
    for (spare_bytes_ += bytes; spare_bytes_ > max_spare_bytes || spare_.size() > max_spare_blocks;
         spare_.pop_front()) {
      submit([oldest = spare_.front().memory] { std::free(oldest); });
      spare_bytes_ -= spare_.front().bytes;
    }
  }

  void zero(void* memory, const device::Rows& rows) override {
    submit([=] {
      for (i64 row = 0; row < rows.count; ++row)
        std::memset(static_cast<std::byte*>(memory) + row * rows.pitch, 0, rows.bytes);
    });
  }

  void upload(void* memory, std::span<const std::byte> host) override {
    if (idle()) {
      std::memcpy(memory, host.data(), host.size());
    } else {
      submit([memory, copy = std::vector(host.begin(), host.end())] { std::memcpy(memory, copy.data(), copy.size()); });
    }
  }

  void download(void* host, const void* memory, const device::Rows& rows) override {
    submit([=] {
      for (i64 row = 0; row < rows.count; ++row) {
        std::memcpy(static_cast<std::byte*>(host) + row * rows.bytes,
                    static_cast<const std::byte*>(memory) + row * rows.pitch, rows.bytes);
      }
    });
  }

  void wait_for(Queue& other) override { submit(static_cast<HostQueue&>(other).thread_->barrier()); }
  bool idle() override { return thread_->idle(); }
  void synchronize() override { thread_->wait(); }

 private:
  struct Block {
    void* memory;
    i64 bytes;
  };

  std::optional<SerialThread> thread_{std::in_place};
  std::mutex mutex_;
  std::deque<Block> spare_;
  i64 spare_bytes_ = 0;
};

class HostTask : public device::Task {
 public:
  HostTask(std::shared_ptr<const Compiled> compiled, device::Bindings bindings)
      : compiled_(std::move(compiled)), bindings_(std::move(bindings)) {}

  void enqueue(device::Queue& queue, void* /*scratch*/) const override {
    if (const auto& histogram = compiled_->kernel->histogram) {
      device::zero_counts(queue, bindings_.buffers[histogram->buffer], bindings_.items);
    }
    static_cast<HostQueue&>(queue).submit(
        [compiled = compiled_, bindings = bindings_]() mutable { run_tiles(*compiled, std::move(bindings)); });
  }

 private:
  std::shared_ptr<const Compiled> compiled_;
  device::Bindings bindings_;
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

std::shared_ptr<device::Executable> HostQueue::load(std::shared_ptr<const plan::Kernel> kernel) {
  return std::make_shared<HostExecutable>(std::move(kernel));
}

}  // namespace

std::shared_ptr<device::Queue> make_queue() { return std::make_shared<HostQueue>(); }

std::string description() {
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return fmt::format("{} threads, {}", tbb::info::default_concurrency(), hwy::TargetName(targets & -targets));
}

}  // namespace onepass::cpu
