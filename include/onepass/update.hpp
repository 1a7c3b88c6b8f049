// Compound assignment. Like everything else it does nothing until it is run: `run(stream, y += x * 2)`.
#pragma once

#include <onepass/run.hpp>
#include <onepass/steps/arithmetic.hpp>

namespace onepass {

/// Storage, and what is to be written into it.
template <class Result>
struct [[nodiscard("pass it to run or prepare")]] Update {
  Result destination;
  Expr<Result> value;
};

namespace detail {
template <class S>
concept Stored = Typed<S> && std::same_as<S, ResultOf<S>>;
}

template <detail::Stored S>
Update<S> operator+=(const S& storage, const Operand& value) {
  return {storage, storage + value};
}
template <detail::Stored S>
Update<S> operator-=(const S& storage, const Operand& value) {
  return {storage, storage - value};
}
template <detail::Stored S>
Update<S> operator*=(const S& storage, const Operand& value) {
  return {storage, storage * value};
}
template <detail::Stored S>
Update<S> operator/=(const S& storage, const Operand& value) {
  return {storage, storage / value};
}

// An expression has no storage, so the variable just comes to name the longer expression.
template <class Result>
Expr<Result>& operator+=(Expr<Result>& expr, const Operand& value) {
  return expr = expr + value;
}
template <class Result>
Expr<Result>& operator-=(Expr<Result>& expr, const Operand& value) {
  return expr = expr - value;
}
template <class Result>
Expr<Result>& operator*=(Expr<Result>& expr, const Operand& value) {
  return expr = expr * value;
}
template <class Result>
Expr<Result>& operator/=(Expr<Result>& expr, const Operand& value) {
  return expr = expr / value;
}

/// Updates given together all read the values from before any of them.
template <class First, class... Rest>
void run(const Stream& stream, const Update<First>& first, const Update<Rest>&... rest) {
  run_into(stream, {first.destination, rest.destination...}, first.value, rest.value...);
}

template <class First, class... Rest>
auto prepare(const Stream& stream, const Update<First>& first, const Update<Rest>&... rest) {
  return prepare_into(stream, {first.destination, rest.destination...}, first.value, rest.value...);
}

}  // namespace onepass
