#include "ops/border.hpp"

#include "base/element.hpp"

namespace onepass::ops {

OperandRef add_colour(Draft& draft, const Operand& value) {
  const Type type = draft.node.inputs[0]->shape.type;
  for (const Number number : value.numbers) {
    if (!holds(type, number))
      fail("expected a value that {} holds, got {}", name_of(type), static_cast<double>(number));
  }
  const OperandRef ref = draft.add_operand("value", value);
  if (ref.from == OperandRef::From::array)
    fail("expected value to be one colour, got {}", to_string(value.array.shape()));
  return ref;
}

BorderRef add_border(Draft& draft, Border border, const Operand& value) {
  return {border, border == Border::constant ? add_colour(draft, value) : OperandRef()};
}

BorderRef add_border(Draft& draft, const Arguments& arguments) {
  return add_border(draft, arguments.choice<Border>("border"), arguments["value"]);
}

Pixel read_bordered(Scope& scope, BorderRef border, const Value& x, const Value& y) {
  const Value column = fold(x, scope.width(0), border.border);
  const Value row = fold(y, scope.height(0), border.border);
  if (border.border != Border::constant) return scope.read(0, column, row);
  // Before the read, so that a back end can skip the read where it is not needed.
  const Value inside = equal(column, x) & equal(row, y);
  const Pixel outside = read_operand(scope, border.value);
  const Pixel pixel = scope.read(0, column, row);
  const Format& format = scope.format(0);
  return per_channel(format.channels,
                     [&](int c) { return select(inside, pixel[c], to_element(outside[c], format.type)); });
}

}  // namespace onepass::ops
