#include "plan/tracer.hpp"

#include <algorithm>

namespace onepass::plan {
using graph::Position;
using ir::Op;
using ir::Pixel;
using ir::Value;

class Tracer::NodeScope : public graph::Scope {
 public:
  NodeScope(Tracer& tracer, int node, const Position& at)
      : Scope(tracer.graph_[node], at), tracer_(tracer), node_(node) {}

  Pixel read(int input) override {
    return tracer_.value(index_of(input), position(), format(input).batched == format().batched);
  }
  Pixel read(int input, const Position& at) override { return tracer_.value(index_of(input), at, false); }
  Value param(int input, int slot, ir::Scalar type, const ir::Facts& facts) override {
    return tracer_.param({index_of(input), slot, type}, facts);
  }

 private:
  ir::Facts tap_facts(int channel) const override {
    return tracer_.taps_.empty() ? Scope::tap_facts(channel) : tracer_.taps_[channel];
  }
  int index_of(int input) const { return input == self ? node_ : tracer_.graph_.inputs(node_)[input]; }

  Tracer& tracer_;
  int node_;
};

void Tracer::take_taps_from(const ir::Program& earlier) {
  for (const ir::Id output : earlier.outputs) taps_.push_back(earlier[output].facts);
}

Position Tracer::here() {
  const auto leaf = [&](Op op) { return graph::coordinate(builder_, op); };
  return {leaf(Op::x), leaf(Op::y), leaf(Op::item)};
}

Position Tracer::here_clamped_to(int node) {
  NodeScope scope(*this, node, here());
  return {fold(scope.x(), scope.width()), fold(scope.y(), scope.height()), scope.item()};
}

Pixel Tracer::trace(int node, graph::Formula formula, const Position& at) {
  NodeScope scope(*this, node, at);
  return formula(scope);
}

Pixel Tracer::value(int node, Position at, bool direct) {
  if (!graph_[node].shape.batched) at.item = Value(0).like(at.x);
  const std::array key{node, at.x.id(), at.y.id(), at.item.id()};
  const auto known = known_.find(key);
  if (known == known_.end() || !direct) {
    reads_.push_back({node, direct, (builder_[at.x.id()].varies | builder_[at.y.id()].varies) == ir::uniform});
  }
  if (known != known_.end()) return known->second;
  return known_[key] = inlined_(node) ? trace(node, graph_[node].formula, at) : load(node, at);
}

Pixel Tracer::load(int node, const Position& at) {
  const Shape& shape = graph_[node].shape;
  const int buffer = buffer_index(kernel_, graph_, node);
  return ir::per_channel(shape.channels, [&](int channel) {
    const ir::Id stored = builder_.append({.op = Op::load,
                                           .type = ir::stored_as(shape.type),
                                           .args = {at.x.id(), at.y.id(), at.item.id()},
                                           .imm = {buffer, channel},
                                           .facts = ir::Facts::of(shape.type)});
    return cast(Value(builder_, stored), ir::carrier_of(shape.type));
  });
}

Value Tracer::param(const Param& param, const ir::Facts& facts) {
  return {builder_,
          builder_.append({.op = Op::param, .type = param.type, .imm = {param_index(kernel_, param)}, .facts = facts})};
}

ir::Program Tracer::finish(const Pixel& outputs) const {
  std::vector<ir::Id> ids(outputs.size());
  std::ranges::transform(outputs, ids.begin(), &Value::id);
  return builder_.finish(ids);
}

int buffer_index(Kernel& kernel, const graph::Graph& graph, int node) {
  auto found = std::ranges::find(kernel.buffers, node, &Buffer::node);
  if (found == kernel.buffers.end()) found = kernel.buffers.insert(found, {node, graph[node].shape});
  return static_cast<int>(found - kernel.buffers.begin());
}

int param_index(Kernel& kernel, const Param& param) {
  auto found = std::ranges::find(kernel.params, param);
  if (found == kernel.params.end()) found = kernel.params.insert(found, param);
  return static_cast<int>(found - kernel.params.begin());
}

}  // namespace onepass::plan
