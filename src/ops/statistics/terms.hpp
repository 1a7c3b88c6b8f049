// The arithmetic that statistics share: exact for integers of up to 16 bits, and in f64 for the other types.
#pragma once

#include "ops/statistics/totals.hpp"

namespace onepass::ops {

inline bool is_small_integer(Type type) { return is_integer(type) && size_of(type) <= 2; }
inline Value in_f64(const Value& value) { return cast(value, Scalar::f64); }

/// An element's parts: one, or the real and the imaginary one.
using Element = std::span<const Value>;

/// `formula(element)` for each element of a pixel of `format`.
template <class Formula>
Pixel per_element(const Pixel& pixel, const Format& format, const Formula& formula) {
  const std::size_t parts = format.complex ? 2 : 1;
  Pixel results;
  for (std::size_t first = 0; first < pixel.size(); first += parts)
    results.push_back(formula(Element(pixel).subspan(first, parts)));
  return results;
}

/// In an f64.
Value squared_magnitude(Element element);
/// Input 0 less input 1, rounded at most once.
Pixel differences(Totals& totals);

/// Of values that are elements, or their differences or magnitudes. An integer for small integers, else an f64.
Value sum_of(Totals& totals, const Value& value);
/// Likewise.
Value sum_of_products(Totals& totals, const Value& a, const Value& b);

}  // namespace onepass::ops
