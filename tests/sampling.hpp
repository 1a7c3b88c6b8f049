// Interpolation by plain loops, for the geometry tests to compare with.
#pragma once

#include <cmath>
#include <numbers>

#include "support.hpp"

namespace onepass::test {

inline Number mitchell_netravali(Number d, Number b, Number c) {
  if (d < 1) return ((12 - 9 * b - 6 * c) * d * d * d + (12 * b + 6 * c - 18) * d * d + 6 - 2 * b) / 6;
  return d < 2 ? ((-b - 6 * c) * d * d * d + (6 * b + 30 * c) * d * d - (12 * b + 48 * c) * d + 8 * b + 24 * c) / 6 : 0;
}

inline Number kernel_at(std::string_view interpolation, Number offset, Number a = -0.75) {
  const Number d = std::abs(offset);
  const Number angle = std::numbers::pi_v<Number> * d;
  if (interpolation == "nearest") return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  if (interpolation == "linear") return std::max<Number>(1 - d, 0);
  if (interpolation == "lanczos")
    return d == 0 ? 1 : d < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
  if (interpolation == "lagrange") {
    return d < 1 ? (d * d * d - 2 * d * d - d + 2) / 2 : d < 2 ? (6 - 11 * d + 6 * d * d - d * d * d) / 6 : 0;
  }
  if (interpolation == "bspline") return mitchell_netravali(d, 1, 0);
  if (interpolation == "catmull_rom") return mitchell_netravali(d, 0, 0.5);
  if (interpolation == "b05c03") return mitchell_netravali(d, 0.5, 0.3);
  return d < 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1 : d < 2 ? a * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

inline Number sample(const Host& host, Number x, Number y, int c, std::string_view interpolation, Border border,
                     Number outside = 0) {
  Number sum = 0;
  Number total = 0;
  for (i64 row = std::llround(y) - 3; row <= std::llround(y) + 3; ++row) {
    for (i64 column = std::llround(x) - 3; column <= std::llround(x) + 3; ++column) {
      const Number weight = kernel_at(interpolation, column - x) * kernel_at(interpolation, row - y);
      sum += weight * host.bordered(column, row, c, border, outside);
      total += weight;
    }
  }
  return sum / total;
}

}  // namespace onepass::test
