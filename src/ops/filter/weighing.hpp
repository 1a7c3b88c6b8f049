// What the filters with weights share: the float that a sum is formed in, and its divisor.
#pragma once

#include "ops/filter/window.hpp"

namespace onepass::ops {

inline constexpr Parameter divisor_parameter{"divisor", "divides each sum", "1"};
inline constexpr Parameter sum_type_parameter = type_parameter("the result's element type; the input's by default");

/// How a sum is formed and finished.
struct Weighing {
  static constexpr u8 no_divisor = 255;
  Scalar real = Scalar::f32;
  u8 divisor_slot = no_divisor;
  /// The weights are positive and add up to 1.
  bool is_mean = false;
  bool on_device = false;
  /// The sums are integers, and the divisor is an integer that an f32 holds.
  bool is_whole = false;
  /// The sums are short and the divisor is odd, so no quotient comes within a rounding error of a tie.
  bool avoids_ties = false;
};

/// The sum of the weights' magnitudes if they are all integers, and otherwise 0.
Number whole_gain(const Operand& weights);
Weighing weighing_for(Type type, Number gain);

double divisor_of(const Arguments& arguments);
void add_divisor(Draft& draft, Weighing& weighing, double divisor);
/// The sum, divided and rounded to the result's type.
Value finished(Scope& scope, const Weighing& weighing, Value sum);

}  // namespace onepass::ops
