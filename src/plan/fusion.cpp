#include "plan/fusion.hpp"

#include <algorithm>

#include "ir/direct.hpp"
#include "ir/tabulate.hpp"
#include "plan/tracer.hpp"

namespace onepass::plan {
namespace {
using graph::Kind;

/// Extra operations per pixel that cost about as much as a trip through memory.
constexpr i64 recompute_budget = 120;
constexpr int max_windows = 4;
constexpr int max_window_words = 14;

Loads kind_of_load(const ir::Program& program, ir::Id load) {
  if (ir::is_direct(program, load)) return Loads::in_place;
  const ir::Instruction& column = program[program[load].args[0]];
  if ((column.varies & ir::by_row) != 0) return Loads::scattered;
  const bool shifted = column.op == ir::Op::add && program[column.args[0]].op == ir::Op::x &&
                       program[column.args[1]].varies == ir::uniform;
  return shifted || column.op == ir::Op::x ? Loads::shifted : Loads::picked;
}

void classify_map(const ir::Program& program, Fused& fused) {
  for (ir::Id id = 0; id < program.size(); ++id) {
    if (program[id].varies != ir::by_pixel || program[id].op == ir::Op::cast) continue;
    if (program[id].op != ir::Op::load) {
      fused.computes = true;
    } else if (program[program[id].args[1]].varies != ir::uniform) {  // else it looks up a one-row table
      fused.loads = std::max(fused.loads, kind_of_load(program, id));
    }
  }
  fused.computes = fused.computes || fused.loads == Loads::scattered;
  fused.tabulates = !ir::tabulate(program).tables.outputs.empty();
}

/// Traces the node alone, to learn its own cost and how it reads its inputs.
Fused measure(const graph::Graph& graph, int index, Recompute recompute) {
  const graph::Node& node = graph[index];
  Fused fused;
  Kernel kernel;
  Tracer tracer(graph, kernel, [](int) { return false; });
  ir::Pixel outputs;
  for (const graph::Formula formula : {node.before, node.body, node.formula}) {
    if (formula != nullptr) std::ranges::copy(tracer.trace(index, formula, tracer.here()), std::back_inserter(outputs));
  }
  const i64 repeats = node.kind == Kind::loop && !node.reads_once ? recompute_budget
                      : node.kind == Kind::resample               ? 4
                                                                  : 1;
  for (const Tracer::Read& read : tracer.reads()) {
    auto use = std::ranges::find(fused.uses, read.node, &Fused::Use::node);
    if (use == fused.uses.end()) use = fused.uses.insert(use, {read.node});
    use->direct = use->direct && read.direct;
    use->taps += read.uniform ? 0 : repeats;
    ++use->sites;
  }

  constexpr i64 least_code = 16;
  constexpr i64 view_bytes = 48;
  const ir::Program program = tracer.finish(outputs);
  fused.cost = {0, least_code + program.size(),
                8 * std::ssize(kernel.params) + view_bytes * (1 + std::ssize(node.inputs))};
  for (const ir::Instruction& instruction : program.code) {
    fused.cost.work += instruction.varies == ir::by_pixel ? 1 : 0;
    fused.sums_floats = fused.sums_floats || (instruction.op == ir::Op::sum && is_real(instruction.type));
  }
  if (node.kind == Kind::map && recompute == Recompute::dear) classify_map(program, fused);
  if (node.kind == Kind::window) {
    fused.windows = 1;
    fused.window_words = graph[graph.inputs(index)[0]].shape.channels * (node.reach.above + node.reach.below) *
                         ir::size_of(ir::carrier_of(node.shape.type)) / 4;
  }
  return fused;
}

class Planner {
 public:
  Planner(const graph::Graph& graph, bool fuse, Recompute recompute)
      : graph_(graph), recompute_(recompute), nodes_(graph.size()), readers_(graph.size()) {
    for (int index = 0; index < graph.size(); ++index) {
      const Kind kind = graph[index].kind;
      if (graph[index].formula != nullptr) nodes_[index] = measure(graph, index, recompute);
      if (kind == Kind::opaque) store_inputs(index);
      if (kind == Kind::window || kind == Kind::resample || kind == Kind::loop) nodes_[index].anchor = index;
      nodes_[index].stored = !fuse || (kind != Kind::map && nodes_[index].anchor != index);
      for (const Fused::Use& use : nodes_[index].uses) ++readers_[use.node];
    }
    for (const int result : graph.results()) nodes_[result].stored = true;
  }

  std::vector<Fused> decide() && {
    for (int index = 0; index < graph_.size(); ++index) {
      Fused& node = nodes_[index];
      for (const Fused::Use& use : node.uses) {
        Fused& input = nodes_[use.node];
        input.apart = input.apart || is_quicker_stored(index, use);
        input.stored = input.stored || input.apart || !affordable(node, use) || !shares_skeleton(index, use);
        if (!input.stored) absorb(node, use);
      }
      // Two readers would each run the skeleton again.
      if (node.anchor != Fused::none && readers_[index] > 1) node.stored = true;
    }
    return std::move(nodes_);
  }

 private:
  void store_inputs(int index) {
    for (const int input : graph_.inputs(index)) {
      nodes_[input].stored = true;
      nodes_[index].uses.push_back({input, false});
    }
  }

  bool is_quicker_stored(int index, const Fused::Use& use) const {
    if (recompute_ == Recompute::cheap || use.taps == 0) return false;
    const Fused& node = nodes_[index];
    const Fused& input = nodes_[use.node];
    // Only the map skeleton has tables.
    if ((node.tabulates && input.anchor != Fused::none) || (input.tabulates && node.anchor == index)) return true;
    // A float sum's fixed order has it work out the columns again for each row.
    if (node.sums_floats) return input.loads >= Loads::picked;
    switch (graph_[index].kind) {
      case Kind::map: {
        const bool scatters = node.loads == Loads::scattered;
        const bool is_dear = input.tabulates || ((use.taps > 1 || scatters) && input.computes) ||
                             (scatters && input.loads >= Loads::picked);
        return !use.direct && is_dear && !skips_most_pixels(graph_, index);
      }
      // It sums stored bytes straight from memory.
      case Kind::resample:
        return graph_[use.node].shape.type == Type::u8 && (input.computes || input.loads != Loads::in_place);
      // Its long rows scatter over more memory than a cache holds.
      case Kind::window: return input.loads == Loads::scattered;
      default: return false;
    }
  }

  bool affordable(const Fused& node, const Fused::Use& use) const {
    const Cost& input = nodes_[use.node].cost;
    return (use.taps - 1) * input.work <= recompute_budget &&
           node.cost.code + use.sites * input.code <= kernel_budget.code &&
           node.cost.argument_bytes + input.argument_bytes <= kernel_budget.argument_bytes;
  }

  bool shares_skeleton(int index, const Fused::Use& use) const {
    const Fused& node = nodes_[index];
    const int anchor = nodes_[use.node].anchor;
    if (anchor == Fused::none) return true;
    if (graph_[index].kind != Kind::window) return use.direct && node.anchor == Fused::none && !node.sums_floats;
    const Fused& earlier = nodes_[anchor];
    // A window's rows pass only to the next one's taps, not to its weights or its border.
    const std::span<const int> inputs = graph_.inputs(index);
    return use.node == inputs[0] && std::ranges::count(inputs, use.node) == 1 && graph_[anchor].kind == Kind::window &&
           graph_[index].replicates && earlier.windows < max_windows &&
           earlier.window_words + node.window_words <= max_window_words;
  }

  void absorb(Fused& node, const Fused::Use& use) const {
    const Fused& input = nodes_[use.node];
    node.cost.work += use.taps * input.cost.work;
    node.computes = node.computes || input.computes;
    node.tabulates = node.tabulates || input.tabulates;
    node.loads = std::max(node.loads, input.loads);
    node.cost.code += use.sites * input.cost.code;
    node.cost.argument_bytes += input.cost.argument_bytes;
    if (input.anchor == Fused::none) return;
    if (node.anchor == Fused::none) {
      node.anchor = input.anchor;
    } else {
      node.windows += nodes_[input.anchor].windows;
      node.window_words += nodes_[input.anchor].window_words;
    }
  }

  const graph::Graph& graph_;
  Recompute recompute_;
  std::vector<Fused> nodes_;
  std::vector<int> readers_;
};

}  // namespace

bool skips_most_pixels(const graph::Graph& graph, int index) {
  const auto pixels = [&](int node) {
    return graph[node].shape.width * graph[node].shape.height * graph[node].shape.items;
  };
  return !graph.inputs(index).empty() && pixels(index) <= pixels(graph.inputs(index)[0]) / 8;
}

std::vector<Fused> decide_fusion(const graph::Graph& graph, bool fuse, Recompute recompute) {
  return Planner(graph, fuse, recompute).decide();
}

}  // namespace onepass::plan
