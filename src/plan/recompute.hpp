// What it costs a device to compute a step again for each tap of the step that reads it.
#pragma once

#include "graph/graph.hpp"

namespace onepass::plan {

struct Plan;

/// A GPU has arithmetic to spare. On a CPU a trip through memory is cheaper, unless the reader skips most pixels.
enum class Recompute : std::uint8_t { cheap, dear };

/// Whether a node has at most an eighth of its first input's pixels. Where recomputing is dear, the plan depends on it.
bool skips_most_pixels(const graph::Graph& graph, int index);

Plan make_plan(const graph::Graph& graph, bool fuse, Recompute recompute);

}  // namespace onepass::plan
