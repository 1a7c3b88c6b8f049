#include "base/element.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {
using ir::Op;

struct Spec {
  Op op;
  OperandRef operand;
};

Value shifted(Op op, const Value& element, const Value& count, Type type) {
  const int bits = 8 * size_of(type);
  if (bits == 8 * size_of(element.type())) {
    const Value result = binary(op, element, cast(clamp(count, 0, bits - 1), element.type()));
    return op == Op::shift_right ? result : select(count < bits, result, 0);
  }
  const Value result = binary(op, element, cast(clamp(count, 0, bits), element.type()));
  if (op == Op::shift_right) return result;
  // Drops the bits that left the element, and extends its new sign.
  const Number sign = -lowest_of(type);
  const Value kept = result & (highest_of(type) + sign);
  return sign == 0 ? kept : (kept ^ sign) - sign;
}

Pixel formula(Scope& scope) {
  const auto [op, operand] = scope.options<Spec>();
  const Type type = scope.format().type;
  Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, operand);
  for (std::size_t c = 0; c < pixel.size(); ++c) {
    const Value element = cast(pixel[c], ir::stored_as(type));
    const Value result = op >= Op::shift_left ? shifted(op, element, value[c], type)
                                              : binary(op, element, cast(value[c], element.type()));
    pixel[c] = to_element(assume(result, lowest_of(type), highest_of(type)), type);
  }
  return pixel;
}

AnyExpr bitwise(const AnyExpr& input, const Arguments& arguments, Op op, const Operand& value) {
  const Type type = input.shape().type;
  if (!is_integer(type)) fail("expected integers, got {}", to_string(input.shape()));
  for (const Number number : value.numbers) {
    if (!holds(type, number) || (op >= Op::shift_left && number < 0)) {
      fail("expected value to be an integer from {} to {}, got {}",
           op >= Op::shift_left ? 0 : static_cast<i64>(lowest_of(type)), static_cast<i64>(highest_of(type)),
           static_cast<double>(number));
    }
  }
  if (value.array && !holds_range(type, as_array(value.array).shape().type)) {
    fail("expected value to have a type that {} holds, got {}", name_of(type), to_string(value.array.shape()));
  }
  Draft draft(arguments.step(), Kind::map, input, formula);
  return draft.finish(Spec{op, draft.add_operand("value", value)});
}

template <Op op>
AnyExpr with_value(const AnyExpr& input, const Arguments& arguments) {
  return bitwise(input, arguments, op, arguments["value"]);
}

AnyExpr bit_not(const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  return bitwise(input, arguments, Op::bit_xor, lowest_of(type) < 0 ? -1 : highest_of(type));
}

std::vector<Descriptor> steps() {
  const std::vector<Parameter> value{value_parameter};
  return {
      {"bit_and", "Bitwise and.", value, {"nppiAnd", "nppiAndC", "nppsAnd", "nppsAndC"}, with_value<Op::bit_and>},
      {"bit_or", "Bitwise or.", value, {"nppiOr", "nppiOrC", "nppsOr", "nppsOrC"}, with_value<Op::bit_or>},
      {"bit_xor",
       "Bitwise exclusive or.",
       value,
       {"nppiXor", "nppiXorC", "nppsXor", "nppsXorC"},
       with_value<Op::bit_xor>},
      {"bit_not", "Inverts every bit.", {}, {"nppiNot", "nppsNot"}, bit_not},
      {"shift_left",
       "Shifts left by the value. Bits that leave the element are lost.",
       value,
       {"nppiLShiftC", "nppsLShiftC"},
       with_value<Op::shift_left>},
      {"shift_right",
       "Shifts right by the value. Signed integers keep their sign.",
       value,
       {"nppiRShiftC", "nppsRShiftC"},
       with_value<Op::shift_right>},
  };
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops
