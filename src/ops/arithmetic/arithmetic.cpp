#include <cmath>

#include "base/element.hpp"
#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

enum class Operation : std::uint8_t { add, subtract, multiply, divide, multiply_scale, abs_diff };
enum class Scaling : std::uint8_t { none, down, up };

struct Spec {
  Operation operation;
  Scaling scaling;
  OperandRef operand;
};

constexpr int max_scale = 31;
/// 2^-scale, and the size of the scale.
enum Slot { factor_slot, shift_slot };

Value combine(Operation operation, const Value& a, const Value& b) {
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::divide: return a / b;
    case Operation::abs_diff: return abs(a - b);
    default: return a * b;
  }
}

/// A type in which the operation on two elements is exact, or close enough to round as the exact result would.
Scalar working_type(const Spec& spec, Type type, Scalar operand) {
  if (!is_integer(type) || operand == Scalar::f64) return operand;
  const bool multiplies = spec.operation == Operation::multiply || spec.operation == Operation::multiply_scale;
  const bool divides = spec.operation == Operation::divide;
  if (size_of(type) <= 2) return size_of(type) == 2 && (multiplies || divides) ? Scalar::f64 : Scalar::f32;
  const bool overflows = type == Type::i64 || (type == Type::u32 && multiplies) || spec.scaling == Scaling::up ||
                         (divides && spec.scaling == Scaling::down);
  return overflows ? Scalar::i128 : Scalar::i64;
}

Value in_floats(Scope& scope, const Spec& spec, const Value& a, const Value& b) {
  const Type type = scope.format().type;
  Value result = combine(spec.operation, a, b);
  if (spec.scaling != Scaling::none) {
    result = result * assume(scope.number(factor_slot, a.type()), std::ldexp(1, -max_scale), std::ldexp(1, max_scale));
  }
  if (!is_integer(type)) return result;
  if (spec.operation == Operation::divide) return select(equal(a, 0) & equal(b, 0), highest_of(type), result);
  if (spec.operation != Operation::multiply_scale) return result;
  const Value scaled = result / highest_of(type);
  return result.facts().within(0, 0x1p32) ? floor(scaled) : select(scaled < 0, -floor(-scaled), floor(scaled));
}

/// To the nearest integer, ties to even. The divisor is not 0.
Value rounded_quotient(const Value& dividend, const Value& divisor) {
  const Value quotient = abs(dividend) / abs(divisor);
  const Value twice_remainder = (abs(dividend) - quotient * abs(divisor)) * 2;
  const Value rounded = select(twice_remainder + (quotient & 1) > abs(divisor), quotient + 1, quotient);
  return select((dividend ^ divisor) < 0, -rounded, rounded);
}

Value in_integers(Scope& scope, const Spec& spec, const Value& a, const Value& b) {
  const Type type = scope.format().type;
  const Value shift = cast(scope.number(shift_slot, Scalar::i32), a.type());
  const Value power = 1 << shift;
  if (spec.operation == Operation::divide) {
    const Value by_zero = equal(b, 0);
    const Value divisor = select(by_zero, 1, spec.scaling == Scaling::down ? b * power : b);
    const Value saturated = select(a < 0, Value(lowest_of(type)).like(a), highest_of(type));
    return select(by_zero, saturated, rounded_quotient(spec.scaling == Scaling::up ? a * power : a, divisor));
  }
  const Value exact = combine(spec.operation, a, b);
  if (spec.operation == Operation::multiply_scale) return exact / highest_of(type);
  if (spec.scaling == Scaling::up) return clamp(exact, lowest_of(type), highest_of(type)) * power;
  if (spec.scaling == Scaling::down) return (exact + ((power >> 1) - 1) + (exact >> shift & 1)) >> shift;
  return exact;
}

Pixel formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const Type type = scope.format().type;
  const Pixel left = scope.read(0);
  const Pixel right = read_operand(scope, spec.operand);
  const Scalar working = working_type(spec, type, right[0].type());
  return per_channel(scope.format().channels, [&](int c) {
    const auto compute = is_real(working) ? in_floats : in_integers;
    return to_element(compute(scope, spec, cast(left[c], working), cast(right[c], working)), type);
  });
}

AnyExpr arithmetic(const AnyExpr& input, const Arguments& arguments, Operation operation, const Operand& operand) {
  const bool scales = operation <= Operation::divide;
  const int scale = scales ? static_cast<int>(arguments.integer("scale", -max_scale, max_scale)) : 0;
  Draft draft(arguments.step(), Kind::map, input, formula);
  draft.add_number(std::ldexp(1, -scale));
  draft.add_number(std::abs(scale));
  const Scaling scaling = scale == 0 ? Scaling::none : scale > 0 ? Scaling::down : Scaling::up;
  return draft.finish(Spec{operation, scaling, draft.add_operand("value", operand)});
}

template <Operation operation>
AnyExpr with_value(const AnyExpr& input, const Arguments& arguments) {
  return arithmetic(input, arguments, operation, arguments["value"]);
}

AnyExpr square(const AnyExpr& input, const Arguments& arguments) {
  return arithmetic(input, arguments, Operation::multiply, input);
}

std::vector<Descriptor> steps() {
  const Parameter value{"value", "a number, one per channel, a constant or an array"};
  const Parameter scale{"scale", "the result is multiplied by 2^-scale", "0"};
  return {
      {"add",
       "Adds the value.",
       {value, scale},
       {"nppiAdd", "nppiAddC", "nppiAddDeviceC", "nppsAdd", "nppsAddC"},
       with_value<Operation::add>},
      {"subtract",
       "Subtracts the value from the input.",
       {value, scale},
       {"nppiSub", "nppiSubC", "nppiSubDeviceC", "nppsSub", "nppsSubC"},
       with_value<Operation::subtract>},
      {"multiply",
       "Multiplies by the value.",
       {value, scale},
       {"nppiMul", "nppiMulC", "nppiMulDeviceC", "nppsMul", "nppsMulC"},
       with_value<Operation::multiply>},
      {"divide",
       "Divides by the value. For integers, x / 0 saturates and 0 / 0 is the type's maximum.",
       {value, scale},
       {"nppiDiv", "nppiDivC", "nppiDivDeviceC", "nppsDiv", "nppsDivC"},
       with_value<Operation::divide>},
      {"multiply_scale",
       "Multiplies by the value, divides by the integer type's maximum and truncates.",
       {value},
       {"nppiMulCScale", "nppiMulDeviceCScale", "nppiMulScale"},
       with_value<Operation::multiply_scale>},
      {"abs_diff",
       "The absolute difference from the value.",
       {value},
       {"nppiAbsDiff", "nppiAbsDiffC", "nppiAbsDiffDeviceC"},
       with_value<Operation::abs_diff>},
      {"square", "Multiplies the input by itself.", {scale}, {"nppiSqr", "nppsSqr"}, square},
  };
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops
