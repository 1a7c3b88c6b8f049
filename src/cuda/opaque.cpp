#include "cuda/opaque.hpp"

#include <algorithm>
#include <utility>

#include "base/cache.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/algorithm.hpp"
#include "cuda/queue.hpp"
#include "cuda/source.hpp"

namespace onepass::cuda {
namespace {

/// Spares each launch the hashing of its whole source.
Handle function_for(Gpu& gpu, const Entry& entry) {
  static auto& cache = *new Cache<Handle>(SIZE_MAX);
  std::string key = entry.definitions;
  append_to_key(key, entry.text, entry.name, gpu.index());
  return *cache.find(
      key, [&] { return std::make_shared<Handle>(gpu.function(source_of(entry), entry.name)); },
      [](Handle) { return 1; });
}

class GpuLauncher : public Launcher {
 public:
  /// Dry without a queue.
  GpuLauncher(Gpu& gpu, device::Queue* queue, void* scratch)
      : gpu_(gpu), current_(gpu), queue_(queue), scratch_(reinterpret_cast<std::uintptr_t>(scratch)) {}

  i64 scratch_bytes() const { return used_; }
  bool dry() const override { return queue_ == nullptr; }
  int device_index() const override { return gpu_.index(); }
  int multiprocessors() const override { return gpu_.multiprocessors(); }

  int resident_blocks(const Entry& entry, int threads, int shared_bytes) override {
    return gpu_.resident_blocks(function_for(gpu_, entry), threads, shared_bytes);
  }

  void zero(void* memory, i64 bytes) override {
    if (!dry() && bytes != 0) queue_->zero(memory, {bytes, 1, bytes});
  }

  void on_stream(const std::function<void(void*)>& work) override {
    if (!dry()) work(queue_->native_handle());
  }

 private:
  void* take_scratch(i64 bytes) override {
    constexpr i64 alignment = 256;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a dry run has no memory to offset
    return reinterpret_cast<void*>(scratch_ + std::exchange(used_, used_ + round_up(bytes, alignment)));
  }

  void launch_with(const Entry& entry, const Grid& grid, void** arguments) override {
    const auto [x, y, z] = grid.blocks;
    if (x == 0 || y == 0 || z == 0) return;
    if (x > max_grid_columns || y > max_grid_rows || z > max_grid_rows) {
      fail("{} cannot launch {}x{}x{} blocks", entry.name, x, y, z);
    }
    Handle function = function_for(gpu_, entry);
    if (dry()) return;
    const auto [columns, rows] = grid.threads;
    Handle stream = queue_->native_handle();
    check(grid.cooperative
              ? driver().launch_cooperative(function, x, y, z, columns, rows, 1, grid.shared_bytes, stream, arguments)
              : driver().launch(function, x, y, z, columns, rows, 1, grid.shared_bytes, stream, arguments, nullptr),
          "launch a kernel");
  }

  Gpu& gpu_;
  Gpu::Current current_;
  device::Queue* queue_;
  std::uintptr_t scratch_;
  i64 used_ = 0;
};

class OpaqueTask : public device::Task {
 public:
  OpaqueTask(Gpu& gpu, const plan::Kernel& kernel, const device::Bindings& bindings)
      : gpu_(gpu), body_(Algorithm::find(kernel.opaque.algorithm)), call_(kernel, bindings) {
    GpuLauncher launcher(gpu, nullptr, nullptr);
    body_(call_, launcher);
    scratch_bytes_ = launcher.scratch_bytes();
  }

  i64 scratch_bytes() const override { return scratch_bytes_; }

  void enqueue(device::Queue& queue, void* scratch) const override {
    GpuLauncher launcher(gpu_, &queue, scratch);
    body_(call_, launcher);
  }

 private:
  Gpu& gpu_;
  void (*body_)(const plan::Call&, Launcher&);
  plan::Call call_;
  i64 scratch_bytes_ = 0;
};

/// A list's items are seldom large enough to fill the GPU, so several run at once. Each lane has its own scratch.
class OverlappedTasks : public device::Task {
 public:
  explicit OverlappedTasks(std::vector<std::unique_ptr<device::Task>> tasks) : tasks_(std::move(tasks)) {
    constexpr i64 most_lanes = 8;
    constexpr i64 most_extra_bytes = 128 << 20;
    for (const auto& task : tasks_) lane_bytes_ = std::max(lane_bytes_, task->scratch_bytes());
    lanes_ = static_cast<int>(
        std::min({most_lanes, i64{std::ssize(tasks_)}, 1 + most_extra_bytes / std::max<i64>(lane_bytes_, 1)}));
  }

  i64 scratch_bytes() const override { return lanes_ * lane_bytes_; }

  void enqueue(device::Queue& queue, void* scratch) const override {
    fork_and_join(queue, lanes_, [&](std::span<device::Queue* const> queues) {
      for (i64 k = 0; k < std::ssize(tasks_); ++k)
        tasks_[k]->enqueue(*queues[k % lanes_], static_cast<std::byte*>(scratch) + k % lanes_ * lane_bytes_);
    });
  }

 private:
  std::vector<std::unique_ptr<device::Task>> tasks_;
  i64 lane_bytes_ = 0;
  int lanes_ = 1;
};

class OpaqueExecutable : public device::Executable {
 public:
  OpaqueExecutable(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel) : gpu_(gpu), kernel_(std::move(kernel)) {}

  std::unique_ptr<device::Task> bind(device::Bindings bindings) override {
    return std::make_unique<OpaqueTask>(gpu_, *kernel_, bindings);
  }

  std::unique_ptr<device::Task> bind_together(std::span<const device::Bindings> runs) override {
    std::vector<std::unique_ptr<device::Task>> tasks;
    for (const device::Bindings& run : runs) tasks.push_back(bind(run));
    return std::make_unique<OverlappedTasks>(std::move(tasks));
  }

 private:
  Gpu& gpu_;
  std::shared_ptr<const plan::Kernel> kernel_;
};

}  // namespace

BufferArgument argument_of(const plan::Tensor& tensor) {
  const auto& [data, strides, shape, present] = tensor;
  return {reinterpret_cast<char*>(data),
          strides.row,
          strides.plane,
          shape.batched ? strides.item : 0,
          pixel_step(shape) + strides.gap,
          static_cast<int>(shape.width),
          static_cast<int>(shape.height)};
}

std::string source_of(const Entry& entry) { return common_source() + entry.definitions + "\n" + entry.text; }

std::shared_ptr<device::Executable> make_opaque_executable(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel) {
  return std::make_shared<OpaqueExecutable>(gpu, std::move(kernel));
}

}  // namespace onepass::cuda
