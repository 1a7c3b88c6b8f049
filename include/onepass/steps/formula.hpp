// Users' own per-pixel formulas. A lambda runs once, on Values that record it; the record fuses like any step.
#pragma once

#include <array>
#include <onepass/chain.hpp>
#include <onepass/steps/chosen_type.hpp>
#include <span>

namespace onepass {

/// A float that is not known until the chain runs. A comparison gives 1 or 0; use `select` in place of `if`.
class Value {
 public:
  /// Numbers reach the kernel as arguments, so new ones compile nothing.
  Value(double number = 0);
  // A Value is never empty, so moving copies it.
  Value(const Value&) = default;
  Value& operator=(const Value&) = default;

  /// One channel of an argument of the lambda.
  Value operator[](int channel) const;

  static Value x() { return named("x"); }
  static Value y() { return named("y"); }
  static Value width() { return named("width"); }
  static Value height() { return named("height"); }
  /// The channel being computed.
  static Value channel() { return named("channel"); }

  /// The input for 0, and then the operands.
  static Value operand(std::size_t index);
  /// An operator or a function of the text form.
  static Value apply(std::string_view function, std::initializer_list<Value> args);
  static std::string text_of(std::span<const Value> results);

  friend Value operator+(const Value& a, const Value& b) { return apply("+", {a, b}); }
  friend Value operator-(const Value& a, const Value& b) { return apply("-", {a, b}); }
  friend Value operator*(const Value& a, const Value& b) { return apply("*", {a, b}); }
  friend Value operator/(const Value& a, const Value& b) { return apply("/", {a, b}); }
  friend Value operator<(const Value& a, const Value& b) { return apply("<", {a, b}); }
  friend Value operator<=(const Value& a, const Value& b) { return apply("<=", {a, b}); }
  friend Value operator>(const Value& a, const Value& b) { return apply(">", {a, b}); }
  friend Value operator>=(const Value& a, const Value& b) { return apply(">=", {a, b}); }
  friend Value operator==(const Value& a, const Value& b) { return apply("==", {a, b}); }
  friend Value operator!=(const Value& a, const Value& b) { return apply("!=", {a, b}); }
  friend Value operator&&(const Value& a, const Value& b) { return apply("&&", {a, b}); }
  friend Value operator||(const Value& a, const Value& b) { return apply("||", {a, b}); }
  Value operator-() const { return apply("-", {*this}); }
  Value operator!() const { return apply("!", {*this}); }
  Value& operator+=(const Value& other) { return *this = *this + other; }
  Value& operator-=(const Value& other) { return *this = *this - other; }
  Value& operator*=(const Value& other) { return *this = *this * other; }
  Value& operator/=(const Value& other) { return *this = *this / other; }

 private:
  struct Term;
  class Writer;

  explicit Value(Term term);
  static Value named(std::string_view name);
  bool is_operand() const;

  std::shared_ptr<const Term> term_;
};

namespace detail {
template <class... Args>
concept HasValue = (std::is_convertible_v<Args, Value> && ...) && (std::is_same_v<Args, Value> || ...);
}

// Each function of the text form, for arguments of which at least one is a Value.
#define ONEPASS_FUNCTION(name, arity)                                                                 \
  template <class... Args>                                                                            \
  requires(sizeof...(Args) == (arity) && detail::HasValue<Args...>) Value name(const Args&... args) { \
    return Value::apply(#name, {Value(args)...});                                                     \
  }
ONEPASS_FUNCTION(select, 3)
ONEPASS_FUNCTION(abs, 1)
ONEPASS_FUNCTION(min, 2)
ONEPASS_FUNCTION(max, 2)
ONEPASS_FUNCTION(clamp, 3)
ONEPASS_FUNCTION(floor, 1)
ONEPASS_FUNCTION(ceil, 1)
ONEPASS_FUNCTION(trunc, 1)
ONEPASS_FUNCTION(round, 1)
ONEPASS_FUNCTION(mod, 2)
ONEPASS_FUNCTION(fma, 3)
ONEPASS_FUNCTION(copysign, 2)
ONEPASS_FUNCTION(isnan, 1)
ONEPASS_FUNCTION(sqrt, 1)
ONEPASS_FUNCTION(cbrt, 1)
ONEPASS_FUNCTION(hypot, 2)
ONEPASS_FUNCTION(pow, 2)
ONEPASS_FUNCTION(exp, 1)
ONEPASS_FUNCTION(expm1, 1)
ONEPASS_FUNCTION(log, 1)
ONEPASS_FUNCTION(log1p, 1)
ONEPASS_FUNCTION(log2, 1)
ONEPASS_FUNCTION(log10, 1)
ONEPASS_FUNCTION(sin, 1)
ONEPASS_FUNCTION(cos, 1)
ONEPASS_FUNCTION(tan, 1)
ONEPASS_FUNCTION(asin, 1)
ONEPASS_FUNCTION(acos, 1)
ONEPASS_FUNCTION(atan, 1)
ONEPASS_FUNCTION(atan2, 2)
ONEPASS_FUNCTION(tanh, 1)
ONEPASS_FUNCTION(erf, 1)
ONEPASS_FUNCTION(erfc, 1)
#undef ONEPASS_FUNCTION

namespace detail {
AnyChain formula_step(std::string text, std::vector<Operand> operands, Operand type, bool per_channel);

/// A `T` of void, or a `Count` of 0, stands for the input's.
template <class T, int Count>
struct ToFormula {
  template <class Input>
  static constexpr bool accepts = !Input::format.complex;
  template <class Input, class L = typename Input::Layout, int N = Count == 0 ? L::Measured::channels : Count>
  using Output = typename Input::template With<ChosenOr<T, typename Input::Element>,
                                               std::conditional_t<N == L::Measured::channels, L, Channels<N>>>;
};

template <class T, int Count, class... Operands>
Chain<ToFormula<T, Count>> typed_formula(std::string text, const Operands&... operands) {
  static_assert(sizeof...(Operands) < 8, "onepass: a formula takes at most 7 operands");
  static_assert(!is_complex<T>, "onepass: a formula gives real elements");
  return Chain<ToFormula<T, Count>>(
      formula_step(std::move(text), {Operand(operands)...}, chosen_type<T>(), Count == 0));
}

template <class Lambda, std::size_t... Index>
auto record(const Lambda& lambda, std::index_sequence<Index...>) {
  auto results = lambda(Value::operand(Index)...);
  if constexpr (std::is_convertible_v<decltype(results), Value>) {
    return std::array<Value, 1>{results};
  } else {
    return results;
  }
}
}  // namespace detail

/// Applies `lambda(input, operands...)`, or a formula's text, to each channel. `T` is the result's element type.
template <class T = void, class Lambda, class... Operands>
auto formula(const Lambda& lambda, const Operands&... operands) {
  if constexpr (std::is_convertible_v<Lambda, std::string_view>) {
    return detail::typed_formula<T, 0>(std::string(lambda), operands...);
  } else {
    const std::array<Value, 1> result = detail::record(lambda, std::index_sequence_for<Lambda, Operands...>());
    return detail::typed_formula<T, 0>(Value::text_of(result), operands...);
  }
}

/// The lambda reads channels by index, and returns one Value or a `std::array` of them, one per channel of the result.
template <class T = void, class Lambda, class... Operands>
auto pixel_formula(const Lambda& lambda, const Operands&... operands) {
  auto results = detail::record(lambda, std::index_sequence_for<Lambda, Operands...>());
  return detail::typed_formula<T, std::tuple_size_v<decltype(results)>>(Value::text_of(results), operands...);
}

}  // namespace onepass
