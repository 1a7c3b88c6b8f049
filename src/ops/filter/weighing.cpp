#include "ops/filter/weighing.hpp"

#include <cmath>

namespace onepass::ops {
namespace {

Value divided(const Value& sum, const Value& divisor, const Weighing& weighing, Type type) {
  if (!weighing.is_whole) return sum / divisor;
  // With nothing near overflow, correcting a product by its remainder gives the rounded quotient (Markstein).
  const Value reciprocal = 1 / divisor;
  const Value estimate = sum * reciprocal;
  if (weighing.avoids_ties && is_integer(type)) return estimate;
  return fma(fma(-estimate, divisor, sum), reciprocal, estimate);
}

}  // namespace

Value finished(Scope& scope, const Weighing& weighing, Value sum) {
  if (weighing.divisor_slot != Weighing::no_divisor)
    sum = divided(sum, scope.number(weighing.divisor_slot, weighing.real), weighing, scope.format().type);
  return weighing.is_mean ? mean_to_element(sum, scope.format().type) : to_element(sum, scope.format().type);
}

void add_divisor(Draft& draft, Weighing& weighing, double divisor) {
  weighing.is_whole = weighing.is_whole && divisor != 1 && holds(Type::i16, divisor);
  weighing.avoids_ties = weighing.avoids_ties && weighing.is_whole && std::fmod(divisor, 2) != 0;
  if (divisor != 1) weighing.divisor_slot = static_cast<u8>(draft.add_number(divisor));
}

double divisor_of(const Arguments& arguments) {
  const double divisor = arguments.real("divisor");
  if (divisor == 0) fail("expected a divisor other than 0");
  return divisor;
}

Number whole_gain(const Operand& weights) {
  Number gain = 0;
  for (const Number weight : weights.numbers) {
    if (weight != std::rint(weight)) return 0;
    gain += std::abs(weight);
  }
  return gain;
}

Weighing weighing_for(Type type, Number gain) {
  const Scalar real = exact_real(type, gain);
  return {.real = real,
          .is_whole = is_integer(type) && gain != 0 && real == Scalar::f32,
          .avoids_ties = exact_real(type, 4 * gain) == Scalar::f32};
}

}  // namespace onepass::ops
