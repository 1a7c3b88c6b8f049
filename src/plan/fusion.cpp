#include "plan/fusion.hpp"

#include <algorithm>
#include <set>

#include "ir/direct.hpp"
#include "ir/tabulate.hpp"
#include "plan/tracer.hpp"

namespace onepass::plan {
namespace {
using graph::Kind;

/// Extra operations per pixel that cost about as much as a trip through memory.
constexpr i64 recompute_budget = 120;
/// Operations for each channel that a table must save a GPU, to be worth a pass of its own.
constexpr i64 table_pass_work = 20;
constexpr int max_windows = 4;
constexpr int max_window_words = 14;
constexpr i64 max_shared_window_work = 400;

Loads kind_of_load(const ir::Program& program, ir::Id load) {
  if (ir::is_direct(program, load)) return Loads::in_place;
  const ir::Instruction& column = program[program[load].args[0]];
  if ((column.varies & ir::by_row) != 0) return column.varies == ir::by_row ? Loads::transposed : Loads::scattered;
  const bool shifted = column.op == ir::Op::add && program[column.args[0]].op == ir::Op::x &&
                       program[column.args[1]].varies == ir::uniform;
  return shifted || column.op == ir::Op::x ? Loads::shifted : Loads::picked;
}

i64 work_of(const ir::Program& program) {
  return std::ranges::count(program.code, ir::by_pixel, &ir::Instruction::varies);
}

void classify_map(const ir::Program& program, Recompute recompute, Fused& fused) {
  std::set<std::array<ir::Id, 3>> places;
  for (ir::Id id = 0; id < program.size(); ++id) {
    if (program[id].varies != ir::by_pixel || program[id].op == ir::Op::cast) continue;
    if (program[id].op != ir::Op::load) {
      fused.computes = true;
    } else if (program[program[id].args[1]].varies != ir::uniform) {  // else it looks up a one-row table
      fused.loads = std::max(fused.loads, kind_of_load(program, id));
      places.insert(program[id].args);
    }
  }
  fused.computes = fused.computes || fused.loads >= Loads::transposed;
  fused.interpolates = places.size() >= 4;
  const ir::Tabulated tabulated = ir::tabulate(program);
  const i64 tables = std::ssize(tabulated.tables.outputs);
  fused.tabulates = tables != 0 && (recompute == Recompute::dear ||
                                    work_of(program) - work_of(tabulated.program) >= table_pass_work * tables);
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
  fused.cost = {work_of(program), least_code + program.size(),
                8 * std::ssize(kernel.params) + view_bytes * (1 + std::ssize(node.inputs))};
  fused.sums_floats = std::ranges::any_of(
      program.code, [](const ir::Instruction& each) { return each.op == ir::Op::sum && is_real(each.type); });
  fused.keeps_positions = std::ranges::any_of(program.code, [](const ir::Instruction& each) {
    return each.op == ir::Op::least_at || each.op == ir::Op::greatest_at;
  });
  if (node.kind == Kind::map) classify_map(program, recompute, fused);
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

  /// The rules come from timing pairs of steps with `onepass-bench --chains`.
  bool is_quicker_stored(int index, const Fused::Use& use) const {
    if (use.taps == 0) return false;
    const Fused& node = nodes_[index];
    const Fused& input = nodes_[use.node];
    // Only the map skeleton has tables, and the others read along rows.
    if (node.tabulates && input.anchor != Fused::none) return true;
    const Kind kind = graph_[index].kind;
    if (node.anchor == index && (input.tabulates || (kind != Kind::loop && input.loads >= Loads::transposed)))
      return true;
    if ((kind == Kind::reduce || kind == Kind::histogram) && input.loads == Loads::transposed) return true;
    return recompute_ == Recompute::dear ? cpu_prefers_stored(index, use) : gpu_prefers_stored(index, use);
  }

  bool cpu_prefers_stored(int index, const Fused::Use& use) const {
    const Fused& node = nodes_[index];
    const Fused& input = nodes_[use.node];
    // A float sum's fixed order has it work out the columns again for each row.
    if (node.sums_floats) return input.loads >= Loads::picked;
    // A resample sums stored bytes straight from memory.
    if (graph_[index].kind == Kind::resample)
      return graph_[use.node].shape.type == Type::u8 && (input.computes || input.loads != Loads::in_place);
    if (graph_[index].kind != Kind::map || use.direct || skips_most_pixels(graph_, index)) return false;
    if (node.loads >= Loads::transposed && input.loads >= Loads::picked) return true;
    return input.tabulates || ((use.taps > 1 || node.loads >= Loads::transposed) && input.computes);
  }

  bool gpu_prefers_stored(int index, const Fused::Use& use) const {
    const Fused& node = nodes_[index];
    const Fused& input = nodes_[use.node];
    switch (graph_[index].kind) {
      case Kind::map:
        return (node.loads == Loads::scattered && input.loads >= Loads::picked) ||
               (input.interpolates && (use.taps > 1 || node.loads == Loads::transposed));
      // A filter, which has a halo, reads each pixel for many more taps than a resize does.
      case Kind::resample:
        return graph_[index].halo ? input.computes || input.loads != Loads::in_place : input.interpolates;
      case Kind::window:
        // Windows in one kernel all compute the rows and columns that any of them needs around a strip.
        if (input.anchor != Fused::none && node.cost.work + input.cost.work > max_shared_window_work) return true;
        // A tall window computes many rows twice, and bytes are cheap to store.
        return input.interpolates && graph_[index].reach.above >= 4 && size_of(graph_[use.node].shape.type) == 1;
      // A resample's tiles are small, and each would have to fold its own totals. The other skeletons' runs are too
      // short to spread the cost of keeping positions.
      case Kind::reduce:
      case Kind::histogram:
        return input.anchor != Fused::none && (graph_[input.anchor].kind == Kind::resample ||
                                               (node.keeps_positions && size_of(graph_[use.node].shape.type) == 1));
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
    node.interpolates = node.interpolates || input.interpolates;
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
