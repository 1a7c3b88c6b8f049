// Integer arithmetic by its definition, as an independent answer.
#pragma once

#include <random>

#include "base/element.hpp"
#include "base/math.hpp"
#include "support.hpp"

namespace onepass::test {

inline Number exact_arithmetic(std::string_view step, Type type, Number left, Number right, int scale) {
  const auto a = static_cast<i128>(left);
  const auto b = static_cast<i128>(right);
  const auto low = static_cast<i128>(lowest_of(type));
  const auto high = static_cast<i128>(highest_of(type));
  const auto saturated = [&](i128 value) { return static_cast<Number>(std::clamp(value, low, high)); };
  if (step == "multiply_scale") return saturated(a * b / high);
  if (step == "abs_diff") return saturated(a > b ? a - b : b - a);
  if (step == "divide" && b == 0) return saturated(a < 0 ? low : high);
  i128 numerator = step == "add" ? a + b : step == "subtract" ? a - b : step == "multiply" ? a * b : b < 0 ? -a : a;
  i128 denominator = step != "divide" ? 1 : b < 0 ? -b : b;
  if (scale < 0) numerator = std::clamp(numerator, -(i128{1} << 90), i128{1} << 90) * (i128{1} << -scale);
  if (scale > 0) denominator <<= scale;
  const i128 remainder = (numerator % denominator + denominator) % denominator;
  const i128 below = (numerator - remainder) / denominator;
  return saturated(below + (2 * remainder > denominator || (2 * remainder == denominator && below % 2 != 0) ? 1 : 0));
}

/// All pairs of bytes. For wider types: the limits, small values and values of every length, each against each.
inline std::pair<Host, Host> operand_pairs(Type type) {
  std::vector<Number> values{lowest_of(type), highest_of(type), lowest_of(type) + 1, highest_of(type) - 1};
  std::mt19937_64 random(7);
  for (int k = -8; k <= 8; ++k) values.push_back(stored(type, k));
  while (values.size() < 256) {
    const i64 value = static_cast<i64>(random()) >> (63 - random() % (std::size_t{8} * size_of(type)));
    values.push_back(stored(type, lowest_of(type) == 0 ? 2 * std::abs(value) + static_cast<i64>(random() % 2) : value));
  }
  for (int k = 0; size_of(type) == 1 && k < 256; ++k) values[k] = lowest_of(type) + k;
  const Shape shape = image_shape(type, 1, {256, 256});
  return {make_host(shape, [&](i64 x, i64, int) { return values[x]; }),
          make_host(shape, [&](i64, i64 y, int) { return values[y]; })};
}

inline Host exact_arithmetic(std::string_view step, const Host& a, const Host& b, int scale) {
  return make_host(a.shape, [&](i64 x, i64 y, int c) {
    return exact_arithmetic(step, a.shape.type, a.at(x, y, c), b.at(x, y, c), scale);
  });
}

}  // namespace onepass::test
