// Expressions: arrays with steps applied. They are checked when built and computed by `run`.
#pragma once

#include <concepts>
#include <memory>
#include <onepass/storage.hpp>
#include <string_view>
#include <vector>

namespace onepass {

namespace graph {
struct Node;
}

class AnyExpr {
 public:
  AnyExpr() = default;
  AnyExpr(const Array& array);
  explicit AnyExpr(std::shared_ptr<const graph::Node> node) : node_(std::move(node)) {}

  /// If there are parts, the shape of the first.
  const Shape& shape() const;
  /// The names of the parts, such as a statistic's or a video frame's, in the order of the results; empty for an array.
  std::vector<std::string_view> parts() const;
  /// One part, for later steps to use.
  AnyExpr part(std::string_view name) const;

  /// Throws if the expression is default-constructed or moved from.
  const std::shared_ptr<const graph::Node>& node() const;
  explicit operator bool() const { return node_ != nullptr; }

 private:
  std::shared_ptr<const graph::Node> node_;
};

/// An expression that `run` turns into a `Result`.
template <class Result>
class Expr {
 public:
  explicit Expr(AnyExpr erased) : erased_(std::move(erased)) {}
  const AnyExpr& erased() const { return erased_; }

 private:
  AnyExpr erased_;
};

template <class Result>
Expr<Result> as_expr(const Expr<Result>& expr) {
  return expr;
}

template <class T, class L, Form F, bool Batched>
Expr<Storage<T, L, F, Batched>> as_expr(const Storage<T, L, F, Batched>& storage) {
  return Expr<Storage<T, L, F, Batched>>(storage.array());
}

/// Typed storage or a typed expression.
template <class E>
concept Typed = requires(const E& value) {
  onepass::as_expr(value);
};

namespace detail {
template <class Result>
Result result_of(const Expr<Result>&);
}

template <Typed E>
using ResultOf = decltype(detail::result_of(as_expr(std::declval<E>())));

}  // namespace onepass
