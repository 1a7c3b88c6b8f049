// A generated kernel with its arguments packed, ready to be launched any number of times.
#pragma once

#include "cuda/gpu.hpp"
#include "cuda/launch_shape.hpp"

namespace onepass::cuda {

/// What a kernel needs for one set of bindings.
class Packed {
 public:
  Packed(const plan::Kernel& kernel, const LaunchShape& shape, const device::Bindings& bindings);

  const LaunchShape& shape() const { return shape_; }
  i64 items() const { return items_; }
  i64 argument_bytes() const;
  /// The two parts of a reduction's scratch. The tickets must start at zero.
  i64 ticket_bytes() const { return ticket_bytes_; }
  i64 partial_bytes() const { return partial_bytes_; }

  void zero_counts(device::Queue& queue) const;
  void write(std::byte* arguments, i64 first_item, std::byte* tickets, std::byte* partials) const;

 private:
  LaunchShape shape_;
  i64 items_;
  std::vector<std::byte> operands_;
  i64 ticket_bytes_ = 0;
  i64 partial_bytes_ = 0;
  std::optional<device::View> counts_;
};

std::unique_ptr<device::Task> make_launch(const Gpu& gpu, Handle function, Packed packed);

/// For the `listed` variant: each launch takes as many runs as its arguments have room for.
std::unique_ptr<device::Task> make_list_launch(const Gpu& gpu, Handle function, std::vector<Packed> runs);

}  // namespace onepass::cuda
