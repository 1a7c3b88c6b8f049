#include "ops/arithmetic/scaling.hpp"

#include <cmath>

#include "base/element.hpp"
#include "ir/approximate.hpp"

namespace onepass::ops {
namespace {
using Direction = Scaling::Direction;

constexpr int max_scale = 31;

Value shift_of(Scope& scope, Scaling scaling, Scalar type) {
  return cast(scope.number(scaling.slot + 1, Scalar::i32), type);
}

/// The divisor is not 0.
Value rounded_quotient(const Value& dividend, const Value& divisor, Rounding rounding) {
  const Value quotient = abs(dividend) / abs(divisor);
  const Value remainder = abs(dividend) - quotient * abs(divisor);
  const Value negative = (dividend ^ divisor) < 0;
  const auto grows_if = [&](const Value& condition) {
    const Value rounded = select(condition, quotient + 1, quotient);
    return select(negative, -rounded, rounded);
  };
  switch (rounding) {
    case Rounding::even: return grows_if(remainder * 2 + (quotient & 1) > abs(divisor));
    case Rounding::away: return grows_if(remainder * 2 >= abs(divisor));
    case Rounding::zero: return select(negative, -quotient, quotient);
    default: return grows_if((remainder > 0) & (rounding == Rounding::down ? negative : !negative));
  }
}

bool never_negative(const Value& value) { return value.facts().within(0, ir::infinite); }
Value magnitude_of(const Value& value) { return never_negative(value) ? value : abs(value); }

/// Of whole f32 values of up to 16 bits, such that any scale and rounding of it give what they would of the exact one.
Value short_quotient(const Value& dividend, const Value& divisor, Type type) {
  constexpr Number saturates_at_any_scale = 0x1p48;
  const Value above = magnitude_of(dividend);
  const Value below = max(magnitude_of(divisor), 1);
  Value size = above / below;
  // Only beyond 8 bits can an f32 look like a tie or a whole number that it is not.
  if (size_of(type) > 1) {
    const Value excess = fma(size, below, -above);
    size = assume(ir::rounded_to_odd(size, equal(excess, 0), excess > 0), 0, 0x1p16);
  }
  size = select(equal(divisor, 0), saturates_at_any_scale, size);
  if (never_negative(dividend) && never_negative(divisor)) return size;
  return select((dividend < 0) ^ (divisor < 0), -size, size);
}

Value rounded_shift(const Value& exact, const Value& shift, Rounding rounding) {
  const Value power = 1 << shift;
  switch (rounding) {
    case Rounding::even: return (exact + ((power >> 1) - 1) + (exact >> shift & 1)) >> shift;
    case Rounding::away: return (exact + select(exact < 0, (power >> 1) - 1, power >> 1)) >> shift;
    case Rounding::zero: return select(exact < 0, exact + (power - 1), exact) >> shift;
    case Rounding::down: return exact >> shift;
    default: return (exact + (power - 1)) >> shift;
  }
}

}  // namespace

Scaling add_scaling(Draft& draft, const Arguments& arguments, Rounding rounding) {
  const int scale = static_cast<int>(arguments.integer("scale", -max_scale, max_scale));
  const int slot = draft.add_number(std::ldexp(1, -scale));
  draft.add_number(std::abs(scale));
  return {scale == 0 ? Direction::none : scale > 0 ? Direction::down : Direction::up, rounding, static_cast<u8>(slot)};
}

Value widened(const Value& element) {
  if (is_real(element.type())) return element;
  return cast(element, element.facts().magnitude() < 0x1p62 ? Scalar::i64 : Scalar::i128);
}

Value to_whole(const Value& value, Rounding rounding) {
  const Value size = magnitude_of(value);
  const auto with_sign = [&](const Value& whole) {
    return never_negative(value) ? whole : select(value < 0, -whole, whole);
  };
  switch (rounding) {
    case Rounding::even: return round(value);
    case Rounding::away: return with_sign(select(size - floor(size) >= 0.5, floor(size) + 1, floor(size)));
    case Rounding::zero: return with_sign(floor(size));
    case Rounding::down: return floor(value);
    default: return -floor(-value);
  }
}

Value scaled(Scope& scope, Scaling scaling, const Value& exact) {
  const Type type = scope.format().type;
  Value result = exact;
  if (is_real(exact.type())) {
    if (scaling.direction != Direction::none) {
      result = result * assume(scope.number(scaling.slot, exact.type()), std::ldexp(1, -max_scale), 1U << max_scale);
    }
    if (is_integer(type) && scaling.rounding != Rounding::even) result = to_whole(result, scaling.rounding);
  } else if (scaling.direction == Direction::up) {
    result = clamp(exact, lowest_of(type), highest_of(type)) * (1 << shift_of(scope, scaling, exact.type()));
  } else if (scaling.direction == Direction::down) {
    result = rounded_shift(exact, shift_of(scope, scaling, exact.type()), scaling.rounding);
  }
  return to_element(result, type);
}

Value scaled_quotient(Scope& scope, Scaling scaling, const Value& dividend, const Value& divisor) {
  const Type type = scope.format().type;
  if (is_integer(type) && dividend.type() == Scalar::f32)
    return scaled(scope, scaling, short_quotient(dividend, divisor, type));
  const Value by_zero = equal(divisor, 0);
  if (is_real(dividend.type())) {
    const Value quotient = dividend / divisor;
    // Infinity saturates at any scale.
    const Number infinity = highest_of(Type::f32);
    return scaled(scope, scaling,
                  is_integer(type) ? select(equal(dividend, 0) & by_zero, infinity, quotient) : quotient);
  }
  const Value power = 1 << shift_of(scope, scaling, dividend.type());
  const Value above = scaling.direction == Direction::up ? dividend * power : dividend;
  const Value below = select(by_zero, 1, scaling.direction == Direction::down ? divisor * power : divisor);
  const Value saturated = select(dividend < 0, Value(lowest_of(type)).like(dividend), highest_of(type));
  return to_element(select(by_zero, saturated, rounded_quotient(above, below, scaling.rounding)), type);
}

}  // namespace onepass::ops
