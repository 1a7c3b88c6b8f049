// Stores a map a block at a time. To a back end that is an ordinary kernel with a pixel for each block.
#pragma once

#include "plan/plan.hpp"

namespace onepass::plan {

constexpr int rows_of(graph::Blocks blocks) { return static_cast<int>(blocks); }

/// The format of one row of a block.
Format block_format(const graph::Node& node);

/// For such a kernel, turns the domain into its blocks, and the views of the results into their rows.
void walk_blocks(const Kernel& kernel, const graph::Graph& graph, device::Bindings& bindings);

}  // namespace onepass::plan
