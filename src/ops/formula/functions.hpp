// The operators and functions that a formula's text can use.
#pragma once

#include <span>
#include <string_view>

#include "ir/value.hpp"

namespace onepass::ops {

struct FormulaFunction {
  using Values = const std::array<ir::Value, 3>&;

  std::string_view name;
  int arity;
  ir::Value (*compute)(Values);
  /// Toward the limit on a formula's size.
  int cost = 1;
  /// How many arguments, from the first, are conditions. The others are floats.
  int conditions = 0;
};

std::span<const FormulaFunction> formula_functions();

}  // namespace onepass::ops
