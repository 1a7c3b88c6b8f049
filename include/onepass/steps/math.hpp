// Functions of each element, bit operations and activations. All keep the element type.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/steps/rounding.hpp>

namespace onepass {

struct ScaleOptions {
  /// The result is multiplied by 2^-scale before it is rounded.
  int scale = 0;
};

struct ActivationOptions {
  /// Gives the derivative at the input instead.
  bool derivative = false;
};

namespace detail {
template <bool Integers>
struct OnReal : KeepsType {
  template <class Input>
  static constexpr bool accepts = is_integer(Input::format.type) == Integers && !Input::format.complex;
};
}  // namespace detail

using IntegerStep = Chain<detail::OnReal<true>>;
using FloatStep = Chain<detail::OnReal<false>>;

inline PointStep abs() { return PointStep("abs"); }
/// Floats become whole numbers.
inline PointStep round(Rounding rounding = Rounding::even) { return PointStep("round", {{"rounding", rounding}}); }
inline PointStep sqrt(ScaleOptions options = {}) { return PointStep("sqrt", {{"scale", options.scale}}); }
inline PointStep cbrt(ScaleOptions options = {}) { return PointStep("cbrt", {{"scale", options.scale}}); }
inline PointStep exp(ScaleOptions options = {}) { return PointStep("exp", {{"scale", options.scale}}); }
/// The natural logarithm.
inline PointStep log(ScaleOptions options = {}) { return PointStep("log", {{"scale", options.scale}}); }
/// Ten times the decimal logarithm.
inline PointStep decibels(ScaleOptions options = {}) { return PointStep("decibels", {{"scale", options.scale}}); }
inline PointStep sin(ScaleOptions options = {}) { return PointStep("sin", {{"scale", options.scale}}); }
inline PointStep cos(ScaleOptions options = {}) { return PointStep("cos", {{"scale", options.scale}}); }
inline PointStep atan(ScaleOptions options = {}) { return PointStep("atan", {{"scale", options.scale}}); }
/// `y | atan2(x)`.
inline PointStep atan2(const Operand& value) { return PointStep("atan2", {{"value", value}}); }
inline PointStep pow(const Operand& value) { return PointStep("pow", {{"value", value}}); }

/// input + value * factor. Arrays may have any type that the input's type holds.
inline PointStep add_product(const Operand& value, const Operand& factor, ArithmeticOptions options = {}) {
  return PointStep("add_product",
                   {{"value", value}, {"factor", factor}, {"scale", options.scale}, {"rounding", options.rounding}});
}
inline PointStep add_square(const Operand& value, ArithmeticOptions options = {}) {
  return add_product(value, {}, options);
}
/// input * (1 - weight) + value * weight. Arrays may have any type.
inline PointStep add_weighted(const Operand& value, const Operand& weight) {
  return PointStep("add_weighted", {{"value", value}, {"weight", weight}});
}

inline IntegerStep bit_and(const Operand& value) { return IntegerStep("bit_and", {{"value", value}}); }
inline IntegerStep bit_or(const Operand& value) { return IntegerStep("bit_or", {{"value", value}}); }
inline IntegerStep bit_xor(const Operand& value) { return IntegerStep("bit_xor", {{"value", value}}); }
inline IntegerStep bit_not() { return IntegerStep("bit_not"); }
/// Bits that leave the element are lost.
inline IntegerStep shift_left(const Operand& value) { return IntegerStep("shift_left", {{"value", value}}); }
inline IntegerStep shift_right(const Operand& value) { return IntegerStep("shift_right", {{"value", value}}); }

inline PointStep relu(ActivationOptions options = {}) {
  return PointStep("relu", {{"derivative", options.derivative}});
}
inline FloatStep leaky_relu(double alpha = 0.01, ActivationOptions options = {}) {
  return FloatStep("leaky_relu", {{"alpha", alpha}, {"derivative", options.derivative}});
}
inline FloatStep elu(double alpha = 1, ActivationOptions options = {}) {
  return FloatStep("elu", {{"alpha", alpha}, {"derivative", options.derivative}});
}
inline FloatStep sigmoid(ActivationOptions options = {}) {
  return FloatStep("sigmoid", {{"derivative", options.derivative}});
}
inline FloatStep tanh(ActivationOptions options = {}) {
  return FloatStep("tanh", {{"derivative", options.derivative}});
}
inline FloatStep softsign(ActivationOptions options = {}) {
  return FloatStep("softsign", {{"derivative", options.derivative}});
}
inline FloatStep softplus(ActivationOptions options = {}) {
  return FloatStep("softplus", {{"derivative", options.derivative}});
}
inline FloatStep silu(ActivationOptions options = {}) {
  return FloatStep("silu", {{"derivative", options.derivative}});
}
inline FloatStep gelu(ActivationOptions options = {}) {
  return FloatStep("gelu", {{"derivative", options.derivative}});
}
/// The robust error log(1 + (x / width)^2) / 2, or its first or second derivative.
inline FloatStep cauchy(double width, int derivative = 0) {
  return FloatStep("cauchy", {{"width", width}, {"derivative", derivative}});
}

}  // namespace onepass
