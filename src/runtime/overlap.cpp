#include "runtime/overlap.hpp"

#include <algorithm>

#include "base/shape.hpp"

namespace onepass::runtime {
namespace {

i64 address_of(const Array& array) { return static_cast<i64>(reinterpret_cast<std::uintptr_t>(array.data())); }
i64 row_bytes(const Array& array) { return array.shape().width * pixel_step(array.shape()); }

bool on_grid(const Array& array, i64 pitch) {
  const Strides& strides = array.strides();
  return is_regular(array.shape(), strides) && strides.row == pitch && strides.item % pitch == 0 &&
         (!array.shape().planar || strides.plane % pitch == 0);
}

bool same_pixels(const Array& first, const Array& second) {
  return first.data() == second.data() && first.strides() == second.strides() &&
         interchangeable(first.shape(), second.shape());
}

/// Whether the kernel can write `result` where it reads `buffer`.
bool may_overwrite(const plan::Kernel& kernel, const graph::Graph& graph, int result, int buffer) {
  if (kernel.skeleton != plan::Skeleton::opaque) {
    return graph[result].kind == graph::Kind::map && kernel.reads_only_in_place(buffer);
  }
  const std::vector<int>& inputs = kernel.opaque.inputs;
  return graph[graph.inputs(result)[0]].updates_last_input && graph[result].options.get<int>() == 0 &&
         std::ranges::find(inputs, buffer) == inputs.end() - 1;
}

}  // namespace

std::pair<i64, i64> extent_of(const Array& array) {
  const Shape& shape = array.shape();
  const Strides& strides = array.strides();
  std::pair extent(address_of(array), address_of(array) + size_of(shape.type));
  for (const i64 reach : {(shape.items - 1) * strides.item, (shape.channels - 1) * strides.plane,
                          (shape.height - 1) * strides.row, (shape.width - 1) * (pixel_step(shape) + strides.gap)}) {
    (reach < 0 ? extent.first : extent.second) += reach;
  }
  return extent;
}

bool repeats_elements(const Array& array) {
  const Shape& shape = array.shape();
  const Strides& strides = array.strides();
  std::array<std::pair<i64, i64>, 4> axes{{{std::abs(strides.item), shape.items},
                                           {std::abs(strides.plane), shape.channels},
                                           {std::abs(strides.row), shape.height},
                                           {std::abs(pixel_step(shape) + strides.gap), shape.width}}};
  std::ranges::sort(axes);
  i64 covered = size_of(shape.type);
  for (const auto& [step, count] : axes) {
    if (count > 1 && step < covered) return shape.elements() != 0;
    covered += step * (count - 1);
  }
  return false;
}

bool overlap(const Array& first, const Array& second) {
  if (first.shape().elements() == 0 || second.shape().elements() == 0) return false;
  const i64 offset = address_of(second) - address_of(first);
  const auto [first_begin, first_end] = extent_of(first);
  const auto [second_begin, second_end] = extent_of(second);
  if (second_begin >= first_end || first_begin >= second_end) return false;
  // Views side by side in one image interleave without touching.
  const i64 pitch = first.strides().row;
  if (!on_grid(first, pitch) || !on_grid(second, pitch)) return true;
  const i64 column = (offset % pitch + pitch) % pitch;
  return column < row_bytes(first) || column + row_bytes(second) > pitch;
}

bool needs_regular_array(const plan::Plan& plan, int node) {
  return std::ranges::any_of(plan.kernels, [&](const plan::Kernel& kernel) {
    if (kernel.histogram && kernel.buffers[kernel.histogram->buffer].node == node) return true;
    return kernel.skeleton == plan::Skeleton::opaque && !kernel.opaque.any_strides &&
           std::ranges::count(kernel.buffers, node, &plan::Buffer::node) != 0;
  });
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
      const bool in_place =
          writes && same_pixels(arrays[node], arrays[result]) && may_overwrite(kernel, graph, result, index);
      if (!in_place) return true;
    }
  }
  return false;
}

}  // namespace onepass::runtime
