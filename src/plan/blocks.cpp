#include "plan/blocks.hpp"

namespace onepass::plan {

Format block_format(const graph::Node& node) {
  Format format = node.shape;
  if (node.blocks == graph::Blocks::one_pixel) return format;
  format.channels = 2;
  format.planar = false;
  return format;
}

void walk_blocks(const Kernel& kernel, const graph::Graph& graph, device::Bindings& bindings) {
  if (kernel.stores.empty() || graph[kernel.buffers[kernel.stores[0].buffer].node].blocks == graph::Blocks::none)
    return;
  const Shape& source = graph[graph.inputs(kernel.domain)[0]].shape;
  bindings.size = {source.width / 2, source.height / 2};
  for (const Store& store : kernel.stores) {
    const auto& [node, format, written, row] = kernel.buffers[store.buffer];
    if (graph[node].blocks == graph::Blocks::one_pixel) continue;
    auto& [data, strides, size, items] = bindings.buffers[store.buffer];
    const bool is_below = row == 2;
    data += (is_below ? source.height : row) * strides.row;
    strides = {is_below ? strides.row : 2 * strides.row, size_of(format.type) + strides.gap, strides.item,
               2 * strides.gap};
    size = bindings.size;
  }
}

}  // namespace onepass::plan
