#include "ops/formula/functions.hpp"

#include <numbers>

#include "ir/functions.hpp"

namespace onepass::ops {

std::span<const FormulaFunction> formula_functions() {
  using Values = FormulaFunction::Values;
  constexpr int costly = 50;
  static const std::vector<FormulaFunction> functions{
      {"+", 2, [](Values v) { return v[0] + v[1]; }},
      {"-", 2, [](Values v) { return v[0] - v[1]; }},
      {"-", 1, [](Values v) { return -v[0]; }},
      {"*", 2, [](Values v) { return v[0] * v[1]; }},
      {"/", 2, [](Values v) { return v[0] / v[1]; }},
      {"<", 2, [](Values v) { return v[0] < v[1]; }},
      {"<=", 2, [](Values v) { return v[0] <= v[1]; }},
      {">", 2, [](Values v) { return v[0] > v[1]; }},
      {">=", 2, [](Values v) { return v[0] >= v[1]; }},
      {"==", 2, [](Values v) { return equal(v[0], v[1]); }},
      {"!=", 2, [](Values v) { return !equal(v[0], v[1]); }},
      {"&&", 2, [](Values v) { return v[0] & v[1]; }, 1, 2},
      {"||", 2, [](Values v) { return v[0] | v[1]; }, 1, 2},
      {"!", 1, [](Values v) { return !v[0]; }, 1, 1},
      {"select", 3, [](Values v) { return select(v[0], v[1], v[2]); }, 1, 1},
      {"abs", 1, [](Values v) { return abs(v[0]); }},
      {"min", 2, [](Values v) { return min(v[0], v[1]); }},
      {"max", 2, [](Values v) { return max(v[0], v[1]); }},
      {"clamp", 3, [](Values v) { return clamp(v[0], v[1], v[2]); }},
      {"floor", 1, [](Values v) { return floor(v[0]); }},
      {"ceil", 1, [](Values v) { return ceil(v[0]); }},
      {"trunc", 1, [](Values v) { return trunc(v[0]); }},
      {"round", 1, [](Values v) { return round(v[0]); }},
      {"mod", 2, [](Values v) { return fma(-floor(v[0] / v[1]), v[1], v[0]); }},
      {"fma", 3, [](Values v) { return fma(v[0], v[1], v[2]); }},
      {"copysign", 2, [](Values v) { return copy_sign(v[0], v[1]); }},
      {"isnan", 1, [](Values v) { return !is_number(v[0]); }},
      {"sqrt", 1, [](Values v) { return sqrt(v[0]); }},
      {"cbrt", 1, [](Values v) { return cbrt(v[0]); }, costly},
      {"hypot", 2, [](Values v) { return hypot(v[0], v[1]); }, costly},
      {"pow", 2, [](Values v) { return pow(v[0], v[1]); }, costly},
      {"exp", 1, [](Values v) { return exp(v[0]); }, costly},
      {"expm1", 1, [](Values v) { return expm1(v[0]); }, costly},
      {"log", 1, [](Values v) { return log(v[0]); }, costly},
      {"log1p", 1, [](Values v) { return log1p(v[0]); }, costly},
      {"log2", 1, [](Values v) { return log(v[0]) / std::numbers::ln2_v<Number>; }, costly},
      {"log10", 1, [](Values v) { return log(v[0]) / std::numbers::ln10_v<Number>; }, costly},
      {"sin", 1, [](Values v) { return sin(v[0]); }, costly},
      {"cos", 1, [](Values v) { return cos(v[0]); }, costly},
      {"tan", 1, [](Values v) { return sin(v[0]) / cos(v[0]); }, costly},
      {"asin", 1, [](Values v) { return atan2(v[0], sqrt((1 - v[0]) * (1 + v[0]))); }, costly},
      {"acos", 1, [](Values v) { return atan2(sqrt((1 - v[0]) * (1 + v[0])), v[0]); }, costly},
      {"atan", 1, [](Values v) { return atan(v[0]); }, costly},
      {"atan2", 2, [](Values v) { return atan2(v[0], v[1]); }, costly},
      {"tanh", 1, [](Values v) { return tanh(v[0]); }, costly},
      {"erf", 1, [](Values v) { return erf(v[0]); }, costly},
      {"erfc", 1, [](Values v) { return erfc(v[0]); }, costly},
  };
  return functions;
}

}  // namespace onepass::ops
