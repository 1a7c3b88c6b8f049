#include "plan/lower.hpp"

#include <algorithm>

#include "ir/direct.hpp"
#include "ir/retime.hpp"
#include "ir/tabulate.hpp"
#include "plan/blocks.hpp"
#include "plan/tracer.hpp"

namespace onepass::plan {
namespace {
using graph::Kind;
using ir::Pixel;

class Lowering {
 public:
  Lowering(const graph::Graph& graph, const std::vector<Fused>& fused, const Grouping& grouping, int group)
      : graph_(graph), fused_(fused), grouping_(grouping), index_(group), group_(grouping.groups[group]) {}

  Kernel lower() && {
    const int first = group_.members.front();
    kernel_.domain = domain_of(graph_, first);
    name_steps();
    if (graph_[first].kind == Kind::opaque) {
      add_opaque(first);
      return std::move(kernel_);
    }
    switch (group_.anchor == Fused::none ? Kind::map : graph_[group_.anchor].kind) {
      case Kind::window: add_windows(); break;
      case Kind::resample: add_resample(); break;
      case Kind::loop: add_loop(); break;
      default: add_map(); break;
    }
    return std::move(kernel_);
  }

 private:
  Tracer tracer() {
    Tracer stage(graph_, kernel_,
                 [this](int node) { return !fused_[node].stored || grouping_.group_of[node] == index_; });
    if (kernel_.skeleton == Skeleton::window && !kernel_.stages.empty())
      stage.take_taps_from(kernel_.stages.back().program);
    return stage;
  }

  void name_steps() {
    for (const int node : group_.nodes) {
      if (!graph_[node].step.empty())
        kernel_.steps.append(kernel_.steps.empty() ? "" : " | ").append(graph_[node].step);
    }
  }

  void add_stage(int node, graph::Formula formula) {
    Tracer stage = tracer();
    kernel_.stages.push_back({stage.finish(stage.trace(node, formula, stage.here()))});
  }

  void add_opaque(int index) {
    const graph::Node& node = graph_[index];
    kernel_.skeleton = Skeleton::opaque;
    Opaque& opaque = kernel_.opaque;
    opaque = {node.algorithm, node.options, node.any_strides, {}, std::vector(node.parts.size(), Opaque::unused)};
    for (const int input : graph_.inputs(index)) opaque.inputs.push_back(buffer_index(kernel_, graph_, input));
    for (const int part : std::span(group_.members).subspan(1)) {
      opaque.outputs[graph_[part].options.get<int>()] = written_buffer(part);
    }
    for (int slot = 0; slot < std::ssize(node.numbers); ++slot)
      kernel_.params.push_back({index, slot, ir::Scalar::f64});
  }

  void add_map() {
    ir::Tabulated tabulated = ir::tabulate(trace_members(false));
    kernel_.ignores_rows = ignores_position(tabulated.program);
    kernel_.stages.push_back({std::move(tabulated.program)});
    kernel_.tables = std::move(tabulated.tables);
  }

  void add_resample() {
    kernel_.skeleton = Skeleton::resample;
    add_stage(group_.anchor, graph_[group_.anchor].before);
    const std::span<const int> tables = graph_.inputs(group_.anchor).last(4);
    const auto buffer = [&](int k) { return buffer_index(kernel_, graph_, tables[k]); };
    kernel_.columns = {buffer(0), buffer(1)};
    kernel_.rows = {buffer(2), buffer(3)};
    kernel_.source_width = param_index(kernel_, {graph_.inputs(group_.anchor)[0], graph::width_slot, ir::Scalar::i32});
    kernel_.stages.push_back({trace_members(false)});
  }

  void add_loop() {
    kernel_.skeleton = Skeleton::loop;
    add_stage(group_.anchor, graph_[group_.anchor].before);
    add_stage(group_.anchor, graph_[group_.anchor].body);
    kernel_.repeats = {param_index(kernel_, {group_.anchor, graph::inner_repeats_slot, ir::Scalar::i32}),
                       param_index(kernel_, {group_.anchor, graph::outer_repeats_slot, ir::Scalar::i32})};
    kernel_.stages.push_back({trace_members(false)});
  }

  void add_windows() {
    kernel_.skeleton = Skeleton::window;
    std::vector<int> windows;
    std::ranges::copy_if(group_.nodes, std::back_inserter(windows),
                         [&](int node) { return graph_[node].kind == Kind::window; });
    add_stage(windows.front(), graph_[windows.front()].before);
    for (std::size_t k = 0; k < windows.size(); ++k) {
      const graph::Reach& reach = graph_[windows[k]].reach;
      const ir::Program program = k + 1 < windows.size() ? trace_input_of(windows[k + 1]) : trace_members(true);
      kernel_.stages.push_back({ir::retimed(program, reach.below), reach});
    }
  }

  ir::Program trace_input_of(int window) {
    Tracer stage = tracer();
    return stage.finish(stage.value(graph_.inputs(window)[0], stage.here_clamped_to(kernel_.domain)));
  }

  int written_buffer(int node) {
    const int buffer = buffer_index(kernel_, graph_, node);
    kernel_.buffers[buffer].written = true;
    return buffer;
  }

  Store add_store(int buffer, std::span<const ir::Value> channels, Pixel& outputs) const {
    const Store store{buffer, static_cast<int>(outputs.size())};
    const ir::Scalar stored = ir::stored_as(kernel_.buffers[buffer].format.type);
    for (const ir::Value& value : channels) outputs.push_back(cast(value, stored));
    return store;
  }

  void add_block_stores(int node, const Pixel& block, Pixel& outputs) {
    const Format format = block_format(graph_[node]);
    for (int row = 0; row < rows_of(graph_[node].blocks); ++row) {
      kernel_.buffers.push_back({node, format, true, row});
      const auto channels = std::span(block).subspan(std::size_t{format.channels} * row, format.channels);
      kernel_.stores.push_back(add_store(static_cast<int>(kernel_.buffers.size()) - 1, channels, outputs));
    }
  }

  /// The last stage, which feeds the stores, the accumulators and the histogram.
  ir::Program trace_members(bool clamped) {
    Tracer stage = tracer();
    const graph::Position at = clamped ? stage.here_clamped_to(kernel_.domain) : stage.here();
    Pixel outputs;
    Pixel totals;
    for (const int member : group_.members) {
      const graph::Node& node = graph_[member];
      if (!grouping_.written[member]) continue;
      if (node.kind == Kind::part) {
        const Pixel parts = stage.value(graph_.inputs(member)[0], at);
        const std::size_t channels = node.shape.channels;
        kernel_.finish_stores.push_back(add_store(
            written_buffer(member), std::span(parts).subspan(node.options.get<int>() * channels, channels), totals));
      } else if (node.kind == Kind::histogram) {
        const Pixel bins = stage.value(member, at);
        kernel_.histogram = {written_buffer(member), static_cast<int>(outputs.size()), static_cast<int>(bins.size())};
        outputs.insert(outputs.end(), bins.begin(), bins.end());
      } else if (node.blocks != graph::Blocks::none) {
        add_block_stores(member, stage.trace(member, node.before, at), outputs);
      } else {
        kernel_.stores.push_back(add_store(written_buffer(member), stage.value(member, at), outputs));
      }
    }
    const auto per_pixel = std::ssize(outputs);
    outputs.insert(outputs.end(), totals.begin(), totals.end());
    return split_off_totals(stage.finish(outputs), per_pixel);
  }

  ir::Program split_off_totals(ir::Program program, std::ptrdiff_t per_pixel) {
    ir::Reductions split = split_reductions(program, {program.outputs.begin() + per_pixel, program.outputs.end()});
    program.outputs.resize(per_pixel);
    for (ir::Accumulator& accumulator : split.accumulators) {
      program.outputs.push_back(accumulator.term);
      accumulator.term = static_cast<int>(program.outputs.size()) - 1;
    }
    kernel_.accumulators = std::move(split.accumulators);
    kernel_.finish = std::move(split.finish);
    return pruned(program);
  }

  const graph::Graph& graph_;
  const std::vector<Fused>& fused_;
  const Grouping& grouping_;
  int index_;
  const Group& group_;
  Kernel kernel_;
};

}  // namespace

Kernel lower(const graph::Graph& graph, const std::vector<Fused>& fused, const Grouping& grouping, int group) {
  return Lowering(graph, fused, grouping, group).lower();
}

}  // namespace onepass::plan
