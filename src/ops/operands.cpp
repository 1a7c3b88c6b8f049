#include "ops/operands.hpp"

#include "ops/kept_alpha.hpp"

namespace onepass::ops {

AnyExpr converted(const AnyExpr& array, Type type) {
  if (array.shape().type == type) return array;
  Draft draft({}, Kind::map, array, [](Scope& scope) { return to_elements(scope.read(0), scope.format().type); });
  draft.node.shape.type = type;
  return draft.finish();
}

Operand converted(const Operand& operand, Type type) {
  return operand.array ? Operand(converted(as_array(operand.array), type)) : operand;
}

AnyExpr like_input(const AnyExpr& operand, const Shape& input) {
  const AnyExpr array = as_array(operand);
  return array.shape().keeps_alpha && input.channels == 3 ? without_alpha(array) : array;
}

int add_same_size(Draft& draft, std::string_view name, const AnyExpr& array) {
  const Shape& input = draft.node.inputs[0]->shape;
  require_same_items(name, array.shape(), input);
  if (array.shape().size() != input.size()) {
    fail("expected {} to have the size of the input ({}), got {}", name, to_string(input), to_string(array.shape()));
  }
  return draft.add_input(array);
}

}  // namespace onepass::ops
