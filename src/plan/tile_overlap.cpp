#include <algorithm>
#include <onepass/tile_overlap.hpp>
#include <utility>

#include "base/fail.hpp"
#include "plan/tracer.hpp"

namespace onepass {
namespace {
using graph::Kind;
using ir::Op;

/// An overlap for each node; none for those that do not depend on the image, such as tables.
using Overlaps = std::vector<std::optional<Size>>;

/// Whether the node's formula reads only at its own position, and cannot tell where that is or how large the image is.
bool is_local(const graph::Graph& graph, int node, const Overlaps& overlaps) {
  plan::Kernel kernel;
  plan::Tracer tracer(graph, kernel, [](int) { return false; });
  const ir::Program program = tracer.finish(tracer.trace(node, graph[node].formula, tracer.here()));
  const auto is = [&](ir::Id id, Op op) { return id != ir::none && program[id].op == op; };
  return std::ranges::all_of(
             program.code,
             [&](const ir::Instruction& each) {
               if (each.op == Op::load && overlaps[kernel.buffers[each.imm[0]].node])
                 return is(each.args[0], Op::x) && is(each.args[1], Op::y);
               if (each.op == Op::param) {
                 const plan::Param& param = kernel.params[each.imm[0]];
                 const bool is_size = param.slot == graph::width_slot || param.slot == graph::height_slot;
                 return !is_size || (param.node != node && !overlaps[param.node]);
               }
               return std::ranges::none_of(each.args, [&](ir::Id id) { return is(id, Op::x) || is(id, Op::y); });
             }) &&
         std::ranges::none_of(program.outputs, [&](ir::Id id) { return is(id, Op::x) || is(id, Op::y); });
}

/// A mirrored border reads as far inside as the window reaches outside, so both sides get the larger reach.
Size own_overlap(const graph::Graph& graph, int index, const Overlaps& overlaps) {
  const graph::Node& node = graph[index];
  const bool traced = node.kind == Kind::map || node.kind == Kind::window;
  if (node.kind == Kind::part) return {};
  if (!node.halo && !traced) fail("a result can depend on the whole image");
  if (!node.halo && !is_local(graph, index, overlaps))
    fail("it depends on where a pixel is, or reads a second array that would have to be cut too");
  const graph::Reach reach = node.halo.value_or(node.reach);
  return {std::max(reach.left, reach.right), std::max(reach.above, reach.below)};
}

Size overlap_of(const AnyExpr& result, const AnyExpr& image) {
  const graph::Graph graph(std::span(&result, 1));
  Overlaps overlaps(graph.size());
  Size widest;
  const auto wider = [](Size a, Size b) { return Size{std::max(a.width, b.width), std::max(a.height, b.height)}; };
  for (int node = 0; node < graph.size(); ++node) {
    std::optional<Size> before;
    for (const int input : graph.inputs(node)) {
      if (const std::optional<Size>& each = overlaps[input]) before = wider(before.value_or(Size{}), *each);
    }
    if (&graph[node] == image.node().get()) {
      overlaps[node] = Size{};
    } else if (before) {
      const Size own = own_overlap(graph, node, overlaps);
      if (graph[node].shape.size() != image.shape().size()) fail("it changes the image's size");
      const Size total{before->width + own.width, before->height + own.height};
      overlaps[node] = total;
      widest = wider(widest, total);
    }
  }
  return widest;
}

bool wraps(const AnyChain::Step& step) {
  for (std::size_t k = 0; k < step.arguments.size(); ++k) {
    const auto choices = step.descriptor->parameters[k].choices;
    const auto wrap = std::ranges::find(choices, "wrap");
    if (wrap != choices.end() && std::ranges::count(step.arguments[k].numbers, wrap - choices.begin()) != 0)
      return true;
  }
  return false;
}

AnyChain alone(const AnyChain::Step& step) {
  std::vector<Argument> arguments;
  arguments.reserve(step.arguments.size());
  for (const Parameter& parameter : step.descriptor->parameters)
    arguments.push_back({parameter.name, step.arguments[arguments.size()]});
  return AnyChain(step.descriptor->name, std::move(arguments));
}

}  // namespace

Size tile_overlap(const AnyExpr& image, const AnyChain& chain) {
  AnyExpr result = image;
  Size overlap;
  for (const auto& step : chain.steps()) {
    result = result | alone(*step);
    try {
      const Size before = std::exchange(overlap, overlap_of(result, image));
      if (overlap != before && wraps(*step)) fail("a wrap border reads the far side of the image");
    } catch (const Error& error) {
      fail("{} cannot run in tiles: {}", step->descriptor->name, error.what());
    }
  }
  return overlap;
}

}  // namespace onepass
