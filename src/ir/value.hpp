// Formulas are ordinary C++ over Value, whose operators record IR.
#pragma once

#include <onepass/shape.hpp>

#include "ir/builder.hpp"

namespace onepass::ir {

class Value {
 public:
  Value() = default;
  Value(Builder& builder, Id id) : builder_(&builder), id_(id) {}
  /// A literal, which takes the type of the value that it meets.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Value(T literal) : literal_(literal) {}

  Builder& builder() const { return *builder_; }
  Id id() const { return id_; }
  bool is_literal() const { return builder_ == nullptr; }
  Scalar type() const { return (*builder_)[id_].type; }
  Facts facts() const { return (*builder_)[id_].facts; }
  /// A literal as a constant of `other`'s type; any other value as it is.
  Value like(const Value& other) const;

 private:
  Builder* builder_ = nullptr;
  Id id_ = none;
  Number literal_ = 0;
};

/// One value per channel.
using Pixel = std::vector<Value>;

// Operands have one type: formulas cast explicitly, so that each rounding shows.
Value unary(Op op, const Value& a, Scalar type, int imm = 0);
Value binary(Op op, const Value& a, const Value& b, int imm = 0);
Value fma(const Value& a, const Value& b, const Value& c);
Value select(const Value& condition, const Value& chosen, const Value& otherwise);

inline Value operator+(const Value& a, const Value& b) { return binary(Op::add, a, b); }
inline Value operator-(const Value& a, const Value& b) { return binary(Op::subtract, a, b); }
inline Value operator*(const Value& a, const Value& b) { return binary(Op::multiply, a, b); }
inline Value operator/(const Value& a, const Value& b) { return binary(Op::divide, a, b); }
inline Value operator%(const Value& a, const Value& b) { return binary(Op::remainder, a, b); }
inline Value operator&(const Value& a, const Value& b) { return binary(Op::bit_and, a, b); }
inline Value operator|(const Value& a, const Value& b) { return binary(Op::bit_or, a, b); }
inline Value operator^(const Value& a, const Value& b) { return binary(Op::bit_xor, a, b); }
inline Value operator<<(const Value& a, const Value& b) { return binary(Op::shift_left, a, b); }
inline Value operator>>(const Value& a, const Value& b) { return binary(Op::shift_right, a, b); }
inline Value operator<(const Value& a, const Value& b) { return binary(Op::less, a, b); }
inline Value operator<=(const Value& a, const Value& b) { return binary(Op::less_equal, a, b); }
inline Value operator>(const Value& a, const Value& b) { return b < a; }
inline Value operator>=(const Value& a, const Value& b) { return b <= a; }
inline Value equal(const Value& a, const Value& b) { return binary(Op::equal, a, b); }
inline Value operator!(const Value& a) { return a ^ 1; }
inline Value operator-(const Value& a) { return unary(Op::negate, a, a.type()); }
inline Value min(const Value& a, const Value& b) { return binary(Op::min, a, b); }
inline Value max(const Value& a, const Value& b) { return binary(Op::max, a, b); }
/// NaN becomes `low`.
inline Value clamp(const Value& a, const Value& low, const Value& high) { return min(max(a, low), high); }
inline Value abs(const Value& a) { return unary(Op::abs, a, a.type()); }
inline Value sqrt(const Value& a) { return unary(Op::sqrt, a, a.type()); }
inline Value floor(const Value& a) { return unary(Op::floor, a, a.type()); }
inline Value round(const Value& a) { return unary(Op::round, a, a.type()); }
inline Value cast(const Value& a, Scalar type) { return unary(Op::cast, a, type); }
inline Value bitcast(const Value& a, Scalar type) { return unary(Op::bitcast, a, type); }
inline Value is_number(const Value& a) { return equal(a, a); }

/// A coordinate mapped into [0, size). A constant border clamps, so that the load under its select is safe.
inline Value fold(const Value& coordinate, const Value& size, Border border = Border::replicate) {
  return binary(Op::fold, coordinate, size, static_cast<int>(border == Border::constant ? Border::replicate : border));
}

/// Promises that the value is a number in [low, high].
inline Value assume(const Value& a, Number low, Number high) {
  a.builder().assume(a.id(), low, high);
  return a;
}

/// A pixel made of `formula(channel)` for each channel.
template <class Formula>
Pixel per_channel(int channels, const Formula& formula) {
  Pixel pixel;
  pixel.reserve(channels);
  for (int channel = 0; channel < channels; ++channel) pixel.push_back(formula(channel));
  return pixel;
}

}  // namespace onepass::ir
