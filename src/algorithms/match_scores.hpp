// The measures of template matching. Each follows from three sums under the template: of products, values and squares.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

enum MatchMeasure { match_squared_difference, match_correlation, match_coefficient };

template <class Sum>
struct Sums {
  Sum values;
  Sum squares;
};

#ifdef __CUDACC_RTC__
/// In assembly, because the compiler otherwise multiplies in 64 bits.
inline u64 plus_product(u64 sum, int a, int b) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
  return sum;
}
#endif

/// What follows from unsigned sums of bytes. All that could cancel is exact, so an f32 serves for the rest.
template <class Sum>
struct SumArithmetic {
  using Real = f32;

  static f32 positive(Sum value) { return static_cast<f32>(value); }
  /// The last two are sums of values.
  static f32 determinant(Sum a, Sum b, Sum c, Sum d) {
#ifdef __CUDACC_RTC__
    if constexpr (sizeof(Sum) == 4) return static_cast<i64>(plus_product(wide_product(a, b), c, -d));
#endif
    return static_cast<f32>(static_cast<i64>(u64{a} * b - u64{c} * d));
  }
  static f32 spread(Sums<Sum> sums, Sum area) { return determinant(area, sums.squares, sums.values, sums.values); }
  static f32 within_one(f32 value) { return lesser(greater(value, -1.F), 1.F); }
  static f32 quotient(f32 dividend, f32 divisor) { return tame_quotient(dividend, divisor); }
  static f32 root(f32 value) { return tame_root(value); }
};

template <>
struct SumArithmetic<f64> {
  using Real = f64;

  static f64 positive(f64 value) { return value < 0 ? 0 : value; }
  static f64 determinant(f64 a, f64 b, f64 c, f64 d) { return a * b - c * d; }
  /// The variance times the area squared. What rounding alone could explain counts as flat.
  static f64 spread(Sums<f64> sums, f64 area) {
    const f64 excess = determinant(area, sums.squares, sums.values, sums.values);
    return excess <= 0x1p-44 * area * positive(sums.squares) ? 0 : excess;
  }
  static f64 within_one(f64 value) { return value > 1 ? 1 : value < -1 ? -1 : value; }
  static f64 quotient(f64 dividend, f64 divisor) { return dividend / divisor; }
  static f64 root(f64 value) { return sqrt(value); }
};

struct Scoring {
  int measure;
  bool normalized;

  constexpr bool needs_values() const { return measure == match_coefficient; }
  constexpr bool needs_squares() const { return normalized || measure == match_squared_difference; }
  constexpr bool needs_windows() const { return needs_values() || needs_squares(); }

  /// `own` has the template's sums.
  template <class Sum>
  auto operator()(Sum products, Sums<Sum> window, Sums<Sum> own, Sum area) const {
    using Math = SumArithmetic<Sum>;
    using Real = typename Math::Real;
    auto value = static_cast<Real>(products);
    Real energies = Math::positive(window.squares) * static_cast<Real>(own.squares);
    if (measure == match_squared_difference) value = Math::positive(window.squares - 2 * products + own.squares);
    if (measure == match_coefficient) {
      value = Math::determinant(area, products, window.values, own.values);
      energies = Math::spread(window, area) * Math::spread(own, area);
    }
    if (!normalized) return measure == match_coefficient ? Math::quotient(value, static_cast<Real>(area)) : value;
    const Real ratio = Math::quotient(value, Math::root(energies));
    const Real if_flat = measure == match_squared_difference && value > 0 ? infinite() : 0;
    return energies == 0 ? if_flat : measure == match_squared_difference ? ratio : Math::within_one(ratio);
  }
};

template <class T>
struct TotalFor {
  using Type = f64;
};
template <>
struct TotalFor<u8> {
  using Type = u64;
};
/// What holds the sums under any template.
template <class T>
using Total = typename TotalFor<T>::Type;

template <class T>
struct SumRows {
  Plane<T> pattern;
  Plane<Sums<Total<T>>> rows;

  void operator()(int y, int /*row*/, int item) const {
    Sums<Total<T>> sums{};
    for (int x = 0; x < pattern.width; ++x) {
      const Total<T> value = pattern(x, y, item);
      sums = {sums.values + value, sums.squares + value * value};
    }
    rows(y, item) = sums;
  }
};

/// Leaves the total in the first row.
template <class Sum>
struct AddRows {
  Plane<Sums<Sum>> rows;

  void operator()(int /*x*/, int /*y*/, int item) const {
    Sums<Sum> sums{};
    for (int y = 0; y < rows.width; ++y)
      sums = {sums.values + rows(y, item).values, sums.squares + rows(y, item).squares};
    rows(0, item) = sums;
  }
};

template <class T, class Score>
struct Match {
  Plane<T> image;
  Plane<T> pattern;
  Plane<Sums<Total<T>>> pattern_sums;
  Plane<Score> scores;
  int left;
  int top;
  Scoring scoring;

  /// In the coordinates of the scores, with zeros outside.
  T pixel(int x, int y, int item) const {
    return image.contains(x - left, y - top) ? image(x - left, y - top, item) : 0;
  }

  template <class Sum>
  void put(int x, int y, int item, Sum products, Sums<Sum> window) const {
    const auto total = [](auto sum) { return static_cast<Total<T>>(sum); };
    if (!scores.contains(x, y)) return;
    scores(x, y, item) = static_cast<Score>(scoring(total(products), {total(window.values), total(window.squares)},
                                                    pattern_sums(0, item), total(pattern.width * pattern.height)));
  }
};

}  // namespace onepass::algorithms
