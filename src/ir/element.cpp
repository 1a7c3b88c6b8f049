#include "ir/element.hpp"

#include "base/element.hpp"
#include "ir/approximate.hpp"

namespace onepass::ir {
namespace {

Value to_f32_rounded_to_odd(const Value& value) {
  if (value.type() == Scalar::f32) return value;
  Value exact = value;
  if (value.type() == Scalar::i64) {
    const Value shortened = (value & ~0x7ff) | select(equal(value & 0x7ff, 0), Value(0).like(value), 0x800);
    exact = select((value < -0x1p53) | (value > 0x1p53), shortened, value);
  }
  const Value wide = cast(exact, Scalar::f64);
  const Value nearest = cast(wide, Scalar::f32);
  const Value back = cast(nearest, Scalar::f64);
  return rounded_to_odd(nearest, equal(back, wide), abs(back) > abs(wide));
}

Value real_to_integer(Value value, Type type) {
  const Number low = lowest_of(type);
  const Number high = highest_of(type);
  if (stored_as(type) == Scalar::i64) value = cast(value, Scalar::f64);
  if (value.facts().maybe_nan && low != 0) value = select(is_number(value), value, 0);
  if (value.facts().maybe_nan || value.facts().low <= low - 0.5) value = max(value, low);
  if (value.facts().high >= high + 0.5) {
    // No f32 equals the largest i32, and no f64 the largest i64.
    const Number highest_real = (high + 1) * (1 - by_width(value, 0x1p-24L, 0x1p-53L));
    if (highest_real < high) return select(value >= high + 1, high, cast(min(value, highest_real), stored_as(type)));
    value = min(value, high);
  }
  return cast(round(value), carrier_of(type));
}

}  // namespace

Scalar stored_as(Type type) {
  if (!is_integer(type)) return type == Type::f64 ? Scalar::f64 : Scalar::f32;
  return type == Type::u32 || type == Type::i64 ? Scalar::i64 : Scalar::i32;
}

Scalar carrier_of(Type type) { return onepass::size_of(type) <= 2 ? Scalar::f32 : stored_as(type); }

Scalar real_of(Type type) { return carrier_of(type) == Scalar::f32 ? Scalar::f32 : Scalar::f64; }

Value to_element(const Value& value, Type type) {
  if (type == Type::f32 || type == Type::f64) return cast(value, carrier_of(type));
  if (!is_integer(type)) return unary(Op::narrow, to_f32_rounded_to_odd(value), Scalar::f32, static_cast<int>(type));
  if (is_real(value.type())) return real_to_integer(value, type);
  Value saturated = value;
  if (value.facts().low < lowest_of(type)) saturated = max(saturated, lowest_of(type));
  if (value.facts().high > highest_of(type)) saturated = min(saturated, highest_of(type));
  return cast(cast(saturated, stored_as(type)), carrier_of(type));
}

Pixel to_elements(Pixel pixel, Type type) {
  for (Value& value : pixel) value = to_element(value, type);
  return pixel;
}

}  // namespace onepass::ir
