// Arithmetic. Integer results are exact, times 2^-scale, rounded half to even, and saturated.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/steps/rounding.hpp>

namespace onepass {

namespace detail {
inline PointStep scaled(std::string_view step, const Operand& value, ArithmeticOptions options) {
  return PointStep(step, {{"value", value}, {"scale", options.scale}, {"rounding", options.rounding}});
}

template <class E>
concept OnePixel = Typed<E> && ResultOf<E>::format.form == Form::constant;

/// What can stand left of an operator although the result has the shape of `Right`.
template <class Left, class Right>
concept Spreads = Typed<Right> &&(Numeric<Left> || (OnePixel<Left> && !OnePixel<Right>));
}  // namespace detail

inline PointStep add(const Operand& value, ArithmeticOptions options = {}) {
  return detail::scaled("add", value, options);
}
/// `a | subtract(b)` is a - b.
inline PointStep subtract(const Operand& value, ArithmeticOptions options = {}) {
  return detail::scaled("subtract", value, options);
}
inline PointStep multiply(const Operand& value, ArithmeticOptions options = {}) {
  return detail::scaled("multiply", value, options);
}
/// For integers, x / 0 saturates and 0 / 0 is the type's maximum.
inline PointStep divide(const Operand& value, ArithmeticOptions options = {}) {
  return detail::scaled("divide", value, options);
}
/// `a | subtract_from(b)` is b - a.
inline PointStep subtract_from(const Operand& value, ArithmeticOptions options = {}) {
  return detail::scaled("subtract_from", value, options);
}
/// `a | divide_into(b)` is b / a.
inline PointStep divide_into(const Operand& value, ArithmeticOptions options = {}) {
  return detail::scaled("divide_into", value, options);
}
/// The product divided by the integer type's maximum, truncated. For floats, the plain product.
inline PointStep multiply_scale(const Operand& value) { return PointStep("multiply_scale", {{"value", value}}); }
inline PointStep abs_diff(const Operand& value) { return PointStep("abs_diff", {{"value", value}}); }
inline PointStep square(ArithmeticOptions options = {}) {
  return PointStep("square", {{"scale", options.scale}, {"rounding", options.rounding}});
}
inline PointStep negate() { return PointStep("negate"); }

template <Typed E>
auto operator+(const E& left, const Operand& right) {
  return left | add(right);
}
template <Typed E>
auto operator-(const E& left, const Operand& right) {
  return left | subtract(right);
}
template <Typed E>
auto operator*(const E& left, const Operand& right) {
  return left | multiply(right);
}
template <Typed E>
auto operator/(const E& left, const Operand& right) {
  return left | divide(right);
}
template <class Left, Typed E>
requires detail::Spreads<Left, E>
auto operator+(const Left& left, const E& right) { return right | add(left); }
template <class Left, Typed E>
requires detail::Spreads<Left, E>
auto operator-(const Left& left, const E& right) { return right | subtract_from(left); }
template <class Left, Typed E>
requires detail::Spreads<Left, E>
auto operator*(const Left& left, const E& right) { return right | multiply(left); }
template <class Left, Typed E>
requires detail::Spreads<Left, E>
auto operator/(const Left& left, const E& right) { return right | divide_into(left); }
template <Typed E>
auto operator-(const E& value) {
  return value | negate();
}

}  // namespace onepass
