// What the elementary functions are built from: fitted polynomials, and access to a float's bits.
#pragma once

#include <limits>

#include "ir/value.hpp"

namespace onepass::ir {

inline constexpr Number infinite = std::numeric_limits<Number>::infinity();
inline constexpr Number not_a_number = std::numeric_limits<Number>::quiet_NaN();

/// The choice that suits the precision of `x`.
template <class T>
T by_width(const Value& x, T for_f32, T for_f64) {
  return x.type() == Scalar::f32 ? for_f32 : for_f64;
}

inline int fraction_bits(const Value& x) { return by_width(x, 23, 52); }
inline int exponent_bias(const Value& x) { return by_width(x, 127, 1023); }
inline Value bits_of(const Value& x) { return bitcast(x, by_width(x, Scalar::i32, Scalar::i64)); }

struct Fit {
  Number (*function)(Number);
  Number low;
  Number high;
  int f32_terms;
  int f64_terms;
};

/// The polynomial that meets the function at the Chebyshev nodes of the range, which is close to the best one.
Value polynomial(const Value& x, const Fit& fit);

/// The f32 on either side of a value that has an odd last bit, or the value itself. Rounding that to fewer bits gives
/// what rounding the value would.
Value rounded_to_odd(const Value& nearest, const Value& is_exact, const Value& is_too_large);

/// A whole number, both as a float and as an integer of the same width.
struct Whole {
  Value real;
  Value integer;
};

/// The whole number nearest to x * factor, which is below 2^22 in f32 and 2^51 in f64. No slow conversion is used.
Whole nearest_whole(const Value& x, Number factor);

}  // namespace onepass::ir
