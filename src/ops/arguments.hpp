// A step's arguments by name, checked as they are read.
#pragma once

#include <onepass/chain.hpp>

#include "base/fail.hpp"

namespace onepass::ops {

inline constexpr std::array<std::string_view, 2> flag_names{"false", "true"};

class Arguments {
 public:
  explicit Arguments(const AnyChain::Step& step) : step_(step) {}

  std::string_view step() const { return step_.descriptor->name; }
  const Operand& operator[](std::string_view name) const { return step_.arguments[index_of(name)]; }
  bool has(std::string_view name) const { return !(*this)[name].empty(); }

  /// One finite number.
  double real(std::string_view name) const;
  i64 integer(std::string_view name, i64 low, i64 high) const;
  /// One finite number for both axes, or one each.
  std::array<double, 2> real_pair(std::string_view name) const;
  Size integer_pair(std::string_view name, i64 low, i64 high) const;
  /// Rows of finite numbers. A plain list is one row.
  Size matrix_size(std::string_view name) const;
  AnyExpr array(std::string_view name) const;

  template <class Enum>
  Enum choice(std::string_view name) const {
    return static_cast<Enum>(integer(name, 0, std::ssize(step_.descriptor->parameters[index_of(name)].choices) - 1));
  }

 private:
  std::size_t index_of(std::string_view name) const;
  const Numbers& finite(std::string_view name, std::size_t most, std::string_view expected) const;

  const AnyChain::Step& step_;
};

/// The expression as an array: a statistic with one part stands for that part.
AnyExpr as_array(const AnyExpr& expr);

}  // namespace onepass::ops
