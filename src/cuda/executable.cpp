#include "cuda/executable.hpp"

#include <algorithm>
#include <cstring>

#include "base/math.hpp"
#include "cuda/kernels/frame.hpp"
#include "cuda/launch_shape.hpp"
#include "cuda/source.hpp"

namespace onepass::cuda {
namespace {

constexpr std::size_t max_argument_bytes = 4096;

ParamArgument to_argument(ir::Scalar type, Number value) {
  switch (type) {
    case ir::Scalar::f32: return {.f32 = static_cast<float>(value)};
    case ir::Scalar::f64: return {.f64 = static_cast<double>(value)};
    default: return {.i64 = static_cast<i64>(value)};  // the low half serves as the i32
  }
}

class Launch : public device::Task {
 public:
  Launch(const Gpu& gpu, Handle function, const plan::Kernel& kernel, const LaunchShape& shape,
         const device::Bindings& bindings)
      : gpu_(gpu), function_(function), shape_(shape), items_(bindings.items) {
    operands_.reserve(sizeof(BufferArgument) * bindings.buffers.size() +
                      sizeof(ParamArgument) * bindings.params.size());
    for (const auto& [data, strides, size] : bindings.buffers) {
      append(BufferArgument{reinterpret_cast<char*>(data), strides.row, strides.plane, strides.item,
                            static_cast<int>(size.width), static_cast<int>(size.height)});
    }
    for (std::size_t k = 0; k < bindings.params.size(); ++k)
      append(to_argument(kernel.params[k].type, bindings.params[k]));
    if (sizeof(Frame) + operands_.size() + sizeof(ParamArgument) > max_argument_bytes)
      fail("a kernel has too many arguments");

    const i64 blocks = i64{shape.grid[0]} * shape.grid[1];
    if (!kernel.accumulators.empty() && blocks > 1) {
      ticket_bytes_ = round_up(items_ * 4, accumulator_bytes);
      partial_bytes_ = items_ * blocks * std::ssize(kernel.accumulators) * accumulator_bytes;
    }
    if (kernel.histogram) counts_ = bindings.buffers[kernel.histogram->buffer];
  }

  i64 scratch_bytes() const override { return ticket_bytes_ + partial_bytes_; }

  void enqueue(device::Queue& queue, void* scratch) const override {
    constexpr i64 max_grid_items = 65535;
    const Gpu::Current current(gpu_);
    if (ticket_bytes_ != 0) queue.zero(scratch, {ticket_bytes_, 1, ticket_bytes_});
    if (counts_) device::zero_counts(queue, *counts_, items_);

    Frame frame{shape_.size.width,
                static_cast<int>(shape_.size.height),
                0,
                shape_.band_rows,
                shape_.strips,
                static_cast<unsigned*>(scratch),
                static_cast<std::byte*>(scratch) + ticket_bytes_};
    alignas(Frame) std::array<std::byte, max_argument_bytes> arguments;
    std::ranges::copy(operands_, arguments.begin() + sizeof frame);
    void* pointer = arguments.data();
    for (; frame.first_item < items_; frame.first_item += max_grid_items) {
      std::memcpy(arguments.data(), &frame, sizeof frame);
      check(driver().launch(function_, shape_.grid[0], shape_.grid[1],
                            std::min(items_ - frame.first_item, max_grid_items), shape_.block[0], shape_.block[1], 1, 0,
                            queue.native_handle(), &pointer, nullptr),
            "launch a kernel");
    }
  }

 private:
  template <class T>
  void append(const T& argument) {
    const auto bytes = std::as_bytes(std::span(&argument, 1));
    operands_.insert(operands_.end(), bytes.begin(), bytes.end());
  }

  const Gpu& gpu_;
  Handle function_;
  LaunchShape shape_;
  i64 items_;
  std::vector<std::byte> operands_;
  i64 ticket_bytes_ = 0;
  i64 partial_bytes_ = 0;
  std::optional<device::View> counts_;
};

class Variants : public device::Executable {
 public:
  Variants(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel)
      : gpu_(gpu), kernel_(std::move(kernel)), tiling_(choose_tiling(*kernel_)) {}

  std::unique_ptr<device::Task> bind(device::Bindings bindings) override {
    const Variant variant = choose_variant(*kernel_, tiling_, bindings);
    const Function function = function_for(variant);
    // Occupancy depends on what was fused, and the order of a float sum must not.
    const int resident = kernel_->sums_floats() ? 8 * gpu_.multiprocessors() : function.resident_blocks;
    const LaunchShape shape =
        choose_launch_shape(kernel_->skeleton, tiling_, variant, bindings.size, bindings.items, resident);
    return std::make_unique<Launch>(gpu_, function.handle, *kernel_, shape, bindings);
  }

 private:
  Function function_for(Variant variant) {
    Slot& slot = slots_.at(variant.index());
    const std::lock_guard lock(slot.mutex);
    if (slot.function.handle == nullptr)
      slot.function = gpu_.function(write_source(*kernel_, tiling_, variant), tiling_.threads);
    return slot.function;
  }

  struct Slot {
    std::mutex mutex;
    Function function;
  };

  Gpu& gpu_;
  std::shared_ptr<const plan::Kernel> kernel_;
  Tiling tiling_;
  std::array<Slot, Variant::count> slots_;
};

}  // namespace

std::shared_ptr<device::Executable> make_executable(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel) {
  return std::make_shared<Variants>(gpu, std::move(kernel));
}

}  // namespace onepass::cuda
