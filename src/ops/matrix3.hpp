// 3x3 matrices, row by row, for warps and colour conversions. `T` is a Number or a Value.
#pragma once

#include <array>
#include <cmath>
#include <onepass/element.hpp>
#include <optional>

#include "base/fail.hpp"

namespace onepass::ops {

template <class T = Number>
using Matrix3 = std::array<T, 9>;

/// The inverse, times the determinant.
template <class T>
Matrix3<T> adjugate_of(const Matrix3<T>& m) {
  Matrix3<T> adjugate{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const auto at = [&](int down, int across) { return m.at((row + down) % 3 * 3 + (column + across) % 3); };
      adjugate.at(3 * column + row) = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    }
  }
  return adjugate;
}

template <class T>
T determinant_of(const Matrix3<T>& m, const Matrix3<T>& adjugate) {
  return m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6];
}

/// Empty if the matrix is singular to within rounding.
inline std::optional<Matrix3<>> try_inverse(const Matrix3<>& m) {
  Matrix3<> adjugate = adjugate_of(m);
  const Number determinant = determinant_of(m, adjugate);
  const Number scale = std::abs(m[0] * adjugate[0]) + std::abs(m[1] * adjugate[3]) + std::abs(m[2] * adjugate[6]);
  if (!(std::abs(determinant) > 1e-14 * scale)) return std::nullopt;
  for (Number& entry : adjugate) entry /= determinant;
  return adjugate;
}

inline Matrix3<> inverted(const Matrix3<>& m) {
  const std::optional<Matrix3<>> inverse = try_inverse(m);
  if (!inverse) fail("expected a matrix that can be inverted, got a singular one");
  return *inverse;
}

inline std::array<Number, 3> applied(const Matrix3<>& m, const std::array<Number, 3>& column) {
  std::array<Number, 3> result{};
  for (std::size_t k = 0; k < m.size(); ++k) result.at(k / 3) += m.at(k) * column.at(k % 3);
  return result;
}

}  // namespace onepass::ops
