#include "ir/approximate.hpp"

#include <cmath>
#include <numbers>

namespace onepass::ir {

Value polynomial(const Value& x, const Fit& fit) {
  const int terms = by_width(x, fit.f32_terms, fit.f64_terms);
  std::vector<Number> nodes(terms);
  std::vector<Number> coefficients(terms);
  for (int k = 0; k < terms; ++k) {
    nodes[k] = std::lerp(fit.low, fit.high, (1 + std::cos(std::numbers::pi_v<Number> * (k + 0.5L) / terms)) / 2);
    coefficients[k] = fit.function(nodes[k]);
  }
  // Divided differences give Newton's form, which is then multiplied out into powers of x.
  for (int order = 1; order < terms; ++order) {
    for (int k = terms - 1; k >= order; --k) {
      coefficients[k] = (coefficients[k] - coefficients[k - 1]) / (nodes[k] - nodes[k - order]);
    }
  }
  for (int order = terms - 2; order >= 0; --order) {
    for (int k = order; k < terms - 1; ++k) coefficients[k] -= nodes[order] * coefficients[k + 1];
  }
  Value sum = Value(coefficients.back()).like(x);
  for (int k = terms - 2; k >= 0; --k) sum = fma(sum, x, coefficients[k]);
  return sum;
}

Value rounded_to_odd(const Value& nearest, const Value& is_exact, const Value& is_too_large) {
  const Value bits = bits_of(nearest);
  return select(is_exact, nearest, bitcast(select(is_too_large, bits - 1, bits) | 1, Scalar::f32));
}

Whole nearest_whole(const Value& x, Number factor) {
  // The sum has no bits left for a fraction, and its low bits hold the integer.
  const Number rounder = std::ldexp(1.5L, fraction_bits(x));
  const i64 rounder_bits = i64{2 * (exponent_bias(x) + fraction_bits(x)) + 1} << (fraction_bits(x) - 1);
  const Value sum = fma(x, factor, rounder);
  return {sum - rounder, bits_of(sum) - rounder_bits};
}

}  // namespace onepass::ir
