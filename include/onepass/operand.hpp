// The value of a step's argument.
#pragma once

#include <onepass/expr.hpp>
#include <onepass/numbers.hpp>
#include <string>
#include <vector>

namespace onepass {

namespace detail {
template <class T>
concept Numeric = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class R>
concept NumberList = !std::is_convertible_v<R, std::string_view> && requires(const R& range) {
  requires std::is_arithmetic_v<std::remove_cvref_t<decltype(*std::begin(range))>>;
};

/// Knows whether it was made by a constructor, or only by copying another's bytes.
class Constructed {
 public:
  Constructed() = default;
  Constructed(const Constructed& /*other*/) noexcept {}
  Constructed& operator=(const Constructed& /*other*/) noexcept { return *this; }  // NOLINT(*-self-assignment)
  explicit operator bool() const { return self_ == this; }

 private:
  const Constructed* self_ = this;
};
}  // namespace detail

/// A number, one number per channel, a matrix of numbers, a constant on the device, an array or an expression.
struct Operand {
  Numbers numbers;
  /// The length of a matrix's rows; 0 for a plain list.
  std::size_t columns = 0;
  AnyExpr array;
  /// A formula, in the text form.
  std::string text;

  Operand() = default;
  template <detail::Numeric Only>
  Operand(Only only) : numbers(static_cast<Number>(only)) {}
  template <detail::Numeric First, detail::Numeric... Rest>
  Operand(First first, Rest... rest)
      : numbers(std::vector<Number>{static_cast<Number>(first), static_cast<Number>(rest)...}) {}
  template <detail::NumberList List>
  Operand(const List& list) : numbers(std::vector<Number>(std::begin(list), std::end(list))) {}
  template <Typed E>
  Operand(const E& typed) : Operand(as_expr(typed).erased()) {}
  Operand(const AnyExpr& expr) : array(expr.node()) {}
  Operand(const Array& storage) : array(storage) {}

  Operand(const Operand&) = default;
  Operand(Operand&&) = default;
  Operand& operator=(const Operand&) = default;
  Operand& operator=(Operand&&) = default;
  // Within a co_await expression, GCC 12 fills a struct of options with byte copies of its operands, and then destroys
  // both. Such a copy owns nothing.
  ~Operand() {
    if (constructed_) return;
    std::construct_at(&numbers);
    std::construct_at(&array);
    std::construct_at(&text);
  }

  /// Throws unless the rows have one length.
  static Operand matrix(const std::vector<std::vector<double>>& rows);
  bool empty() const { return numbers.empty() && !array && text.empty(); }

 private:
  detail::Constructed constructed_;
};

}  // namespace onepass
