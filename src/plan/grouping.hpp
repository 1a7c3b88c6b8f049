// Gathers stored nodes into kernels, so that results over the same pixels come from one pass.
#pragma once

#include "plan/fusion.hpp"

namespace onepass::plan {

struct Group {
  /// The stored nodes and the statistics' parts that the kernel computes, in graph order.
  std::vector<int> members;
  /// Those and everything computed inside them, in graph order.
  std::vector<int> nodes;
  int anchor = Fused::none;
  Cost cost;
};

struct Grouping {
  /// In the order in which they run.
  std::vector<Group> groups;
  std::vector<int> group_of;
  /// Whether a node reaches memory: it is a result, or another kernel reads it.
  std::vector<bool> written;
};

/// The node whose pixels are visited to compute `node`. A statistic has another size than those.
int domain_of(const graph::Graph& graph, int node);

Grouping group_nodes(const graph::Graph& graph, const std::vector<Fused>& fused, bool fuse);

}  // namespace onepass::plan
