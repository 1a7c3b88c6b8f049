#include "graph/graph.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "base/cache.hpp"

namespace onepass::graph {
namespace {

bool same_view(const Array& a, const Array& b) {
  return a.shape() == b.shape() && a.strides() == b.strides() && &a.buffer() == &b.buffer();
}

}  // namespace

/// A depth-first walk with its own stack, since a chain can be far deeper than the thread's.
class Graph::Flattener {
 public:
  explicit Flattener(Graph& graph) : graph_(graph) {}

  int add(const Node* root) {
    std::pmr::vector<std::pair<const Node*, std::size_t>> stack(&memory_);
    if (!index_.contains(root)) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      const Node* node = stack.back().first;
      if (const std::size_t next = stack.back().second++; next < node->inputs.size()) {
        if (!index_.contains(node->inputs[next].get())) stack.emplace_back(node->inputs[next].get(), 0);
      } else {
        index_[node] = place(*node);
        stack.pop_back();
      }
    }
    return index_[root];
  }

 private:
  int place(const Node& node) {
    if (node.array) {
      for (auto [source, end] = sources_.equal_range(node.array.data()); source != end; ++source) {
        if (same_view(graph_[source->second].array, node.array)) return source->second;
      }
      sources_.emplace(node.array.data(), graph_.size());
    }
    for (const NodePtr& input : node.inputs) graph_.edges_.push_back(index_[input.get()]);
    graph_.first_edge_.push_back(static_cast<int>(graph_.edges_.size()));
    graph_.nodes_.push_back(&node);
    return graph_.size() - 1;
  }

  Graph& graph_;
  std::array<std::byte, 4096> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  std::pmr::unordered_map<const Node*, int> index_{&memory_};
  std::pmr::unordered_multimap<const void*, int> sources_{&memory_};
};

Graph::Graph(std::span<const AnyExpr> exprs) {
  constexpr std::size_t typical_size = 16;
  nodes_.reserve(typical_size);
  edges_.reserve(typical_size);
  first_edge_.reserve(typical_size);
  Flattener flattener(*this);
  std::vector<bool> taken;
  for (const AnyExpr& expr : exprs) {
    for (NodePtr& node : results_of(expr)) {
      int index = flattener.add(node.get());
      taken.resize(size() + 1);
      if (node->kind == Kind::source || taken[index]) {
        node = copy_of(AnyExpr(node), node->shape, "copy").node();
        index = flattener.add(node.get());
      }
      taken[index] = true;
      results_.push_back(index);
      owners_.push_back(std::move(node));
    }
  }
}

std::string Graph::key() const {
  std::string key;
  key.reserve(96 * nodes_.size());
  append_to_key(key, size());
  for (int index = 0; index < size(); ++index) {
    const Node& node = *nodes_[index];
    append_to_key(key, node.kind, static_cast<const Format&>(node.shape));
    if (node.kind == Kind::source) continue;
    append_to_key(key, node.step.data(), node.formula, node.before, node.body, node.options, node.reach,
                  node.replicates, node.reads_once, node.blocks, static_cast<int>(node.inputs.size()));
    append_to_key(key, node.structure.size());
    key += node.structure;
    if (node.kind == Kind::opaque)
      append_to_key(key, node.algorithm.data(), node.any_strides, node.numbers.size(), node.parts.size());
    for (const int input : inputs(index)) append_to_key(key, input);
  }
  for (const int result : results_) append_to_key(key, result);
  return key;
}

}  // namespace onepass::graph
