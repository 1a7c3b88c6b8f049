#include "cuda/launch.hpp"

#include <algorithm>
#include <cstring>

#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/kernels/frame.hpp"

namespace onepass::cuda {
namespace {

struct alignas(Frame) ArgumentBytes : std::array<std::byte, max_argument_bytes> {};

ParamArgument to_argument(ir::Scalar type, Number value) {
  switch (type) {
    case ir::Scalar::f32: return {.f32 = static_cast<float>(value)};
    case ir::Scalar::f64: return {.f64 = static_cast<double>(value)};
    default: return {.i64 = static_cast<i64>(value)};  // the low half serves as the i32
  }
}

void launch(Handle function, const LaunchShape& shape, i64 layers, ArgumentBytes& arguments, device::Queue& queue) {
  void* pointer = arguments.data();
  check(driver().launch(function, shape.grid[0], shape.grid[1], layers, shape.block[0], shape.block[1], 1, 0,
                        queue.native_handle(), &pointer, nullptr),
        "launch a kernel");
}

class Launch : public device::Task {
 public:
  Launch(const Gpu& gpu, Handle function, Packed packed) : gpu_(gpu), function_(function), packed_(std::move(packed)) {}

  i64 scratch_bytes() const override { return packed_.ticket_bytes() + packed_.partial_bytes(); }

  void enqueue(device::Queue& queue, void* scratch) const override {
    const Gpu::Current current(gpu_);
    const i64 ticket_bytes = packed_.ticket_bytes();
    auto* tickets = static_cast<std::byte*>(scratch);
    if (ticket_bytes != 0) queue.zero(tickets, {ticket_bytes, 1, ticket_bytes});
    packed_.zero_counts(queue);
    ArgumentBytes arguments;
    for (i64 first = 0; first < packed_.items(); first += max_grid_rows) {
      packed_.write(arguments.data(), first, tickets, tickets + ticket_bytes);
      launch(function_, packed_.shape(), std::min<i64>(packed_.items() - first, max_grid_rows), arguments, queue);
    }
  }

 private:
  const Gpu& gpu_;
  Handle function_;
  Packed packed_;
};

class ListLaunch : public device::Task {
 public:
  ListLaunch(const Gpu& gpu, Handle function, std::vector<Packed> runs)
      : gpu_(gpu), function_(function), runs_(std::move(runs)) {
    // Runs of like size then share a launch, which leaves few blocks idle.
    std::ranges::sort(runs_, std::greater(), [](const Packed& run) { return run.shape().grid; });
    for (const Packed& run : runs_) {
      ticket_bytes_ += run.ticket_bytes();
      partial_bytes_ += run.partial_bytes();
    }
  }

  i64 scratch_bytes() const override { return ticket_bytes_ + partial_bytes_; }

  void enqueue(device::Queue& queue, void* scratch) const override {
    const Gpu::Current current(gpu_);
    auto* tickets = static_cast<std::byte*>(scratch);
    std::byte* partials = tickets + ticket_bytes_;
    if (ticket_bytes_ != 0) queue.zero(tickets, {ticket_bytes_, 1, ticket_bytes_});
    const i64 stride = runs_[0].argument_bytes();
    ArgumentBytes arguments;
    for (auto run = runs_.begin(); run != runs_.end();) {
      LaunchShape shape = run->shape();
      i64 layers = 0;
      for (; run != runs_.end() && (layers + 1) * stride <= max_argument_bytes; ++run, ++layers) {
        run->zero_counts(queue);
        run->write(&arguments[layers * stride], 0, tickets, partials);
        tickets += run->ticket_bytes();
        partials += run->partial_bytes();
        shape.grid[1] = std::max(shape.grid[1], run->shape().grid[1]);
      }
      launch(function_, shape, layers, arguments, queue);
    }
  }

 private:
  const Gpu& gpu_;
  Handle function_;
  std::vector<Packed> runs_;
  i64 ticket_bytes_ = 0;
  i64 partial_bytes_ = 0;
};

}  // namespace

Packed::Packed(const plan::Kernel& kernel, const LaunchShape& shape, const device::Bindings& bindings)
    : shape_(shape),
      items_(bindings.items),
      operands_(sizeof(BufferArgument) * bindings.buffers.size() + sizeof(ParamArgument) * bindings.params.size()) {
  auto append = [next = operands_.data()](const auto& argument) mutable {
    std::memcpy(next, &argument, sizeof argument);
    next += sizeof argument;
  };
  for (std::size_t k = 0; k < bindings.buffers.size(); ++k) {
    const auto& [data, strides, size, items] = bindings.buffers[k];
    append(BufferArgument{reinterpret_cast<char*>(data), strides.row, strides.plane, strides.item,
                          pixel_step(kernel.buffers[k].format) + strides.gap, static_cast<int>(size.width),
                          static_cast<int>(size.height)});
  }
  for (std::size_t k = 0; k < bindings.params.size(); ++k)
    append(to_argument(kernel.params[k].type, bindings.params[k]));
  if (argument_bytes() > max_argument_bytes) fail("a kernel has too many arguments");
  const i64 blocks = i64{shape.grid[0]} * shape.grid[1];
  if (!kernel.accumulators.empty() && blocks > 1) {
    ticket_bytes_ = round_up(items_ * 4, accumulator_bytes);
    partial_bytes_ = items_ * blocks * std::ssize(kernel.accumulators) * accumulator_bytes;
  }
  if (kernel.histogram) counts_ = bindings.buffers[kernel.histogram->buffer];
}

// A kernel declares one spare param, since an array cannot be empty.
i64 Packed::argument_bytes() const {
  return static_cast<i64>(sizeof(Frame) + operands_.size() + sizeof(ParamArgument));
}

void Packed::zero_counts(device::Queue& queue) const {
  if (counts_) device::zero_counts(queue, *counts_, items_);
}

void Packed::write(std::byte* arguments, i64 first_item, std::byte* tickets, std::byte* partials) const {
  const Frame frame{shape_.size.width,
                    static_cast<int>(shape_.size.height),
                    static_cast<int>(first_item),
                    shape_.band_rows,
                    shape_.strip_columns,
                    shape_.grid[0],
                    shape_.grid[1],
                    reinterpret_cast<unsigned*>(tickets),
                    partials};
  std::memcpy(arguments, &frame, sizeof frame);
  std::ranges::copy(operands_, arguments + sizeof frame);
}

std::unique_ptr<device::Task> make_launch(const Gpu& gpu, Handle function, Packed packed) {
  return std::make_unique<Launch>(gpu, function, std::move(packed));
}

std::unique_ptr<device::Task> make_list_launch(const Gpu& gpu, Handle function, std::vector<Packed> runs) {
  return std::make_unique<ListLaunch>(gpu, function, std::move(runs));
}

}  // namespace onepass::cuda
