// Expressions flattened into one list. A plan names nodes by their place in it, so it serves any graph with the same
// key.
#pragma once

#include <span>
#include <string>

#include "graph/node.hpp"

namespace onepass::graph {

class Graph {
 public:
  explicit Graph(std::span<const AnyExpr> exprs);

  int size() const { return static_cast<int>(nodes_.size()); }
  /// Inputs come before their users, and each array appears once.
  const Node& operator[](int index) const { return *nodes_[index]; }
  std::span<const int> inputs(int index) const {
    return {edges_.data() + first_edge_[index], edges_.data() + first_edge_[index + 1]};
  }
  /// A different node for each result, and none of them a source.
  const std::vector<int>& results() const { return results_; }

  /// Everything that a plan may depend on: no sizes, numbers or pointers to data.
  std::string key() const;

 private:
  class Flattener;

  std::vector<NodePtr> owners_;
  std::vector<const Node*> nodes_;
  std::vector<int> edges_;
  std::vector<int> first_edge_{0};
  std::vector<int> results_;
};

}  // namespace onepass::graph
