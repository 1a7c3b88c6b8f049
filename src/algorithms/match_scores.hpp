// The measures of template matching. Each follows from three sums under the template: of products, values and squares.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

enum MatchMeasure { match_squared_difference, match_correlation, match_coefficient };

struct Sums {
  f64 values;
  f64 squares;
};

template <class T>
struct SumRows {
  Plane<T> pattern;
  Plane<Sums> rows;

  void operator()(int y, int /*row*/, int item) const {
    Sums sums{};
    for (int x = 0; x < pattern.width; ++x) {
      const f64 value = pattern(x, y, item);
      sums = {sums.values + value, sums.squares + value * value};
    }
    rows(y, item) = sums;
  }
};

/// Leaves the total in the first row.
struct AddRows {
  Plane<Sums> rows;

  void operator()(int /*x*/, int /*y*/, int item) const {
    Sums sums{};
    for (int y = 0; y < rows.width; ++y)
      sums = {sums.values + rows(y, item).values, sums.squares + rows(y, item).squares};
    rows(0, item) = sums;
  }
};

template <class T, class Score>
struct Match {
  Plane<T> image;
  Plane<T> pattern;
  Plane<Sums> pattern_sums;
  Plane<Score> scores;
  int left;
  int top;
  int measure;
  bool normalized;

  /// In the coordinates of the scores, with zeros outside.
  T pixel(int x, int y, int item) const {
    return image.contains(x - left, y - top) ? image(x - left, y - top, item) : 0;
  }

  void put(int x, int y, int item, f64 products, Sums window) const {
    if (scores.contains(x, y)) scores(x, y, item) = static_cast<Score>(score(products, window, pattern_sums(0, item)));
  }

  f64 score(f64 products, Sums window, Sums own) const {
    const f64 area = static_cast<f64>(pattern.width) * pattern.height;
    f64 value = products;
    f64 energies = positive(window.squares) * own.squares;
    if (measure == match_squared_difference) value = positive(window.squares - 2 * products + own.squares);
    if (measure == match_coefficient) {
      value = area * products - window.values * own.values;
      energies = spread(window, area) * spread(own, area);
    }
    if (!normalized) return measure == match_coefficient ? value / area : value;
    if (energies == 0) return measure == match_squared_difference && value > 0 ? infinite() : 0;
    value /= sqrt(energies);
    return measure == match_squared_difference ? value : value > 1 ? 1 : value < -1 ? -1 : value;
  }

  static f64 positive(f64 value) { return value < 0 ? 0 : value; }
  /// The variance times the area squared. What rounding alone could explain counts as flat.
  static f64 spread(Sums sums, f64 area) {
    const f64 excess = area * sums.squares - sums.values * sums.values;
    return excess <= 0x1p-44 * area * positive(sums.squares) ? 0 : excess;
  }
};

}  // namespace onepass::algorithms
