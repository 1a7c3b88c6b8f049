#include "graph/graph.hpp"

#include <map>
#include <memory_resource>
#include <set>

#include "base/cache.hpp"

namespace onepass::graph {
namespace {

constexpr std::size_t typical_size = 16;

bool same_view(const Array& a, const Array& b) {
  return a.shape() == b.shape() && a.strides() == b.strides() && &a.buffer() == &b.buffer();
}

}  // namespace

/// A depth-first walk with its own stack, since a chain can be far deeper than the thread's.
class Graph::Flattener {
 public:
  explicit Flattener(Graph& graph) : graph_(graph) {
    stack_.reserve(typical_size);
    placed_.reserve(typical_size);
  }

  /// False if the node is a result already.
  bool take(int index) { return taken_.insert(index).second; }

  int add(const NodePtr& root) {
    visit(root, true);
    while (!stack_.empty()) {
      auto& [node, shared, visited] = stack_.back();
      if (visited < node->inputs.size()) {
        const NodePtr& input = node->inputs[visited++];
        visit(input, input.use_count() > 1);
        continue;
      }
      placed_.push_back(place(*node));
      if (shared) shared_.emplace(node, placed_.back());
      stack_.pop_back();
    }
    const int index = placed_.back();
    placed_.clear();
    return index;
  }

 private:
  struct Visit {
    const Node* node;
    /// A node with one owner is met only once, and need not be remembered.
    bool shared;
    std::size_t visited_inputs = 0;
  };

  void visit(const NodePtr& node, bool shared) {
    const auto found = shared ? shared_.find(node.get()) : shared_.end();
    found != shared_.end() ? placed_.push_back(found->second) : stack_.push_back({node.get(), shared});
  }

  int place(const Node& node) {
    if (node.array) {
      for (auto [source, end] = sources_.equal_range(node.array.data()); source != end; ++source) {
        if (same_view(graph_[source->second].array, node.array)) return source->second;
      }
      sources_.emplace(node.array.data(), graph_.size());
    }
    const std::size_t first = placed_.size() - node.inputs.size();
    for (std::size_t k = first; k < placed_.size(); ++k) graph_.edges_.push_back(placed_[k]);
    placed_.resize(first);
    graph_.first_edge_.push_back(static_cast<int>(graph_.edges_.size()));
    graph_.nodes_.push_back(&node);
    return graph_.size() - 1;
  }

  Graph& graph_;
  std::array<std::byte, 4096> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  std::pmr::vector<Visit> stack_{&memory_};
  /// The indices of the inputs of the nodes on the stack, as far as they are known.
  std::pmr::vector<int> placed_{&memory_};
  std::pmr::map<const Node*, int> shared_{&memory_};
  std::pmr::multimap<const void*, int> sources_{&memory_};
  std::pmr::set<int> taken_{&memory_};
};

Graph::Graph(std::span<const AnyExpr> exprs) : first_edge_(typical_size) {
  first_edge_.resize(1);
  nodes_.reserve(typical_size);
  edges_.reserve(typical_size);
  Flattener flattener(*this);
  for (const AnyExpr& expr : exprs) {
    for (NodePtr& node : results_of(expr)) {
      int index = flattener.add(node);
      if (node->kind == Kind::source || !flattener.take(index)) {
        node = copy_of(AnyExpr(node), node->shape, "copy").node();
        index = flattener.add(node);
      }
      results_.push_back(index);
      owners_.push_back(std::move(node));
    }
  }
}

std::string Graph::key() const {
  std::string key;
  key.reserve(112 * nodes_.size());
  append_to_key(key, size());
  for (int index = 0; index < size(); ++index) {
    const Node& node = *nodes_[index];
    append_to_key(key, node.kind, static_cast<const Format&>(node.shape));
    if (node.kind == Kind::source) continue;
    append_to_key(key, node.step.data(), node.formula, node.before, node.body, node.options, node.reach,
                  node.replicates, node.reads_once, node.blocks, static_cast<int>(node.inputs.size()),
                  node.structure.size());
    if (!node.structure.empty()) key += node.structure;
    if (node.kind == Kind::opaque)
      append_to_key(key, node.algorithm.data(), node.any_strides, node.numbers.size(), node.parts.size());
    for (const int input : inputs(index)) append_to_key(key, input);
  }
  for (const int result : results_) append_to_key(key, result);
  return key;
}

}  // namespace onepass::graph
