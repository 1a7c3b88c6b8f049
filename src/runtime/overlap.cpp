#include "runtime/overlap.hpp"

#include <algorithm>

#include "base/shape.hpp"

namespace onepass::runtime {
namespace {

i64 address_of(const Array& array) { return static_cast<i64>(reinterpret_cast<std::uintptr_t>(array.data())); }
i64 row_bytes(const Array& array) { return array.shape().width * pixel_step(array.shape()); }

i64 span_of(const Array& array) {
  const Shape& shape = array.shape();
  const Strides& strides = array.strides();
  return (shape.items - 1) * strides.item + (plane_count(shape) - 1) * strides.plane +
         (shape.height - 1) * strides.row + row_bytes(array);
}

bool on_grid(const Array& array, i64 pitch) {
  const Strides& strides = array.strides();
  return strides.row == pitch && strides.item % pitch == 0 && (!array.shape().planar || strides.plane % pitch == 0);
}

bool same_pixels(const Array& first, const Array& second) {
  return first.data() == second.data() && first.strides() == second.strides() &&
         interchangeable(first.shape(), second.shape());
}

}  // namespace

bool overlap(const Array& first, const Array& second) {
  if (first.shape().elements() == 0 || second.shape().elements() == 0) return false;
  const i64 offset = address_of(second) - address_of(first);
  if (offset >= span_of(first) || -offset >= span_of(second)) return false;
  // Views side by side in one image interleave without touching.
  const i64 pitch = first.strides().row;
  if (!on_grid(first, pitch) || !on_grid(second, pitch)) return true;
  const i64 column = (offset % pitch + pitch) % pitch;
  return column < row_bytes(first) || column + row_bytes(second) > pitch;
}

bool clobbers_input(const plan::Plan& plan, const graph::Graph& graph, const std::vector<Array>& arrays, int result) {
  bool written = false;
  for (const plan::Kernel& kernel : plan.kernels) {
    const auto own = std::ranges::find(kernel.buffers, result, &plan::Buffer::node);
    const bool writes = own != kernel.buffers.end() && own->written;
    written = written || writes;
    for (int index = 0; written && index < std::ssize(kernel.buffers); ++index) {
      const int node = kernel.buffers[index].node;
      if (!graph[node].array || !overlap(arrays[node], arrays[result])) continue;
      const bool in_place = writes && graph[result].kind == graph::Kind::map &&
                            same_pixels(arrays[node], arrays[result]) && kernel.reads_only_in_place(index);
      if (!in_place) return true;
    }
  }
  return false;
}

}  // namespace onepass::runtime
