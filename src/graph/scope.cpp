#include "graph/scope.hpp"

namespace onepass::graph {

Number number_at(const Node& node, int slot) {
  switch (slot) {
    case width_slot: return node.shape.width;
    case height_slot: return node.shape.height;
    case items_slot: return node.shape.items;
    case inner_repeats_slot: return node.repeats.width;
    case outer_repeats_slot: return node.repeats.height;
    default: return node.numbers.at(slot);
  }
}

Value Scope::index() {
  const Value column =
      builder()[x().id()].op != ir::Op::x
          ? cast(x(), Scalar::i64)
          : Value(builder(),
                  builder().append({.op = ir::Op::long_x, .type = Scalar::i64, .facts = {0, max_array_bytes, true}}));
  return format().form == Form::image ? cast(y(), Scalar::i64) * cast(width(), Scalar::i64) + column : column;
}

Value Scope::tap(int channel, int dx, int dy) const {
  const Type type = format(0).type;
  return {
      builder(),
      builder().append(
          {.op = ir::Op::input, .type = ir::carrier_of(type), .imm = {channel, dx, dy}, .facts = tap_facts(channel)})};
}

Value Scope::state(int index, Scalar type) const {
  return {builder(),
          builder().append({.op = ir::Op::input, .type = type, .imm = {index}, .facts = ir::Facts::of(type)})};
}

Value Scope::counter(int axis) const {
  return {builder(), builder().append({.op = ir::Op::counter, .imm = {axis}, .facts = {0, max_image_side, true}})};
}

}  // namespace onepass::graph
