// Arithmetic. Integer results are exact, times 2^-scale, rounded half to even, and saturated.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

struct ArithmeticOptions {
  int scale = 0;
};

namespace detail {
inline PointStep scaled(std::string_view step, const Operand& value, ArithmeticOptions options) {
  return PointStep(step, {{"value", value}, {"scale", options.scale}});
}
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
/// The product divided by the integer type's maximum, truncated. For floats, the plain product.
inline PointStep multiply_scale(const Operand& value) { return PointStep("multiply_scale", {{"value", value}}); }
inline PointStep abs_diff(const Operand& value) { return PointStep("abs_diff", {{"value", value}}); }
inline PointStep square(ArithmeticOptions options = {}) { return PointStep("square", {{"scale", options.scale}}); }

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
template <detail::Numeric N, Typed E>
auto operator+(N left, const E& right) {
  return right | add(left);
}
template <detail::Numeric N, Typed E>
auto operator*(N left, const E& right) {
  return right | multiply(left);
}

}  // namespace onepass
