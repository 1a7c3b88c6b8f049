#include "plan/grouping.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace onepass::plan {
namespace {
using graph::Kind;

/// A node, and whether every step on the way to it reads directly.
using Reached = std::pair<int, bool>;

class Grouper {
 public:
  Grouper(const graph::Graph& graph, const std::vector<Fused>& fused)
      : graph_(graph),
        fused_(fused),
        result_{{}, std::vector<int>(graph.size(), Fused::none), std::vector<bool>(graph.size())},
        size_class_(graph.size()) {
    std::iota(size_class_.begin(), size_class_.end(), 0);
    for (int node = 0; node < graph.size(); ++node) {
      for (const Fused::Use& use : fused[node].uses) {
        if (use.direct) size_class_[class_of(domain_of(graph, node))] = class_of(use.node);
      }
    }
    for (const int result : graph.results()) result_.written[result] = true;
  }

  Grouping group(bool fuse) && {
    for (int node = 0; node < graph_.size(); ++node) {
      if (graph_[node].kind == Kind::part) {
        join(node, result_.group_of[graph_.inputs(node)[0]], {});
      } else if (fused_[node].stored && graph_[node].kind != Kind::source) {
        const std::set<Reached> reached = reach_from(node);
        join(node, fuse ? group_for(node, reached) : count(), reached);
      }
    }
    for (Group& group : result_.groups) {
      std::ranges::sort(group.nodes);
      group.nodes.erase(std::unique(group.nodes.begin(), group.nodes.end()), group.nodes.end());
    }
    return std::move(result_);
  }

 private:
  int count() const { return static_cast<int>(result_.groups.size()); }

  /// Nodes joined by direct reads have one size, whatever it is.
  int class_of(int node) {
    while (size_class_[node] != node) node = size_class_[node] = size_class_[size_class_[node]];
    return node;
  }

  bool same_loops(int first, int second) {
    const auto in_blocks = [&](int node) { return graph_[node].blocks != graph::Blocks::none; };
    if (!in_blocks(first) && !in_blocks(second))
      return class_of(domain_of(graph_, first)) == class_of(domain_of(graph_, second));
    return in_blocks(first) && in_blocks(second) && graph_.inputs(first)[0] == graph_.inputs(second)[0];
  }

  /// What is computed inside `root`, and the stored nodes that it needs.
  std::set<Reached> reach_from(int root) const {
    std::set<Reached> reached;
    std::vector<Reached> pending{{root, true}};
    while (!pending.empty()) {
      const auto [node, direct] = pending.back();
      pending.pop_back();
      for (const Fused::Use& use : fused_[node].uses) {
        const Reached next{use.node, direct && use.direct};
        if (reached.insert(next).second && !fused_[use.node].stored) pending.push_back(next);
      }
    }
    return reached;
  }

  int group_for(int node, const std::set<Reached>& reached) {
    constexpr int lookback = 8;
    if (fused_[node].anchor != Fused::none || graph_[node].kind == Kind::opaque) return count();
    for (int group = count() - 1; group >= std::max(0, count() - lookback); --group) {
      if (fits(node, group) && ready_for(reached, group)) return group;
    }
    return count();
  }

  bool fits(int node, int index) {
    const Group& group = result_.groups[index];
    const auto is_histogram = [&](int member) { return graph_[member].kind == Kind::histogram; };
    return graph_[group.members.front()].kind != Kind::opaque && same_loops(group.members.front(), node) &&
           !(fused_[node].sums_floats && group.anchor != Fused::none) &&
           !(is_histogram(node) && std::ranges::any_of(group.members, is_histogram)) &&
           group.cost.code + fused_[node].cost.code <= kernel_budget.code &&
           group.cost.argument_bytes + fused_[node].cost.argument_bytes <= kernel_budget.argument_bytes;
  }

  /// Whether all that is needed comes from earlier kernels, or from this one's own pixel.
  bool ready_for(const std::set<Reached>& reached, int group) const {
    return std::ranges::all_of(reached, [&](const Reached& need) {
      const Kind kind = graph_[need.first].kind;
      const int producer = result_.group_of[need.first];
      return producer < group || (producer == group && need.second && !fused_[need.first].apart && kind != Kind::part &&
                                  kind != Kind::histogram);
    });
  }

  void join(int node, int index, const std::set<Reached>& reached) {
    if (index == count()) result_.groups.emplace_back().anchor = fused_[node].anchor;
    Group& group = result_.groups[index];
    result_.group_of[node] = index;
    group.members.push_back(node);
    group.nodes.push_back(node);
    group.cost.code += fused_[node].cost.code;
    group.cost.argument_bytes += fused_[node].cost.argument_bytes + std::ssize(graph_[node].parts) * 48;
    for (const auto& [other, direct] : reached) {
      if (!fused_[other].stored) {
        group.nodes.push_back(other);
      } else if (result_.group_of[other] != index) {
        result_.written[other] = true;
      }
    }
  }

  const graph::Graph& graph_;
  const std::vector<Fused>& fused_;
  Grouping result_;
  std::vector<int> size_class_;
};

}  // namespace

int domain_of(const graph::Graph& graph, int node) {
  return graph[node].kind == Kind::reduce || graph[node].kind == Kind::histogram ? graph.inputs(node)[0] : node;
}

Grouping group_nodes(const graph::Graph& graph, const std::vector<Fused>& fused, bool fuse) {
  return Grouper(graph, fused).group(fuse);
}

}  // namespace onepass::plan
