// Matching a small template, by adding up its sums directly.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/match_scores.hpp"
#endif

namespace onepass::algorithms {

/// The template a column after another, in the type of the sums.
template <class T, class Sum>
struct ListWeights {
  Plane<T> pattern;
  Plane<Sum> weights;

  void operator()(int x, int y, int item) const { weights(x * pattern.height + y, item) = pattern(x, y, item); }
};

/// The sums for a block of scores, whose pixels slide down through registers. A CPU takes the columns as the lanes of a
/// vector. `read(across, down, row)` gives pixels, counted from the first window's corner.
template <class T, class Sum, int rows, int columns>
struct DirectSums {
  using Row = Sum[columns];
  Row products[rows];
  Row values[rows];
  Row squares[rows];

  static Sum add_product(Sum sum, Sum a, Sum b) {
#ifdef __CUDACC_RTC__
    // The product of two f32 is exact in an f64, so fusing it changes no bit.
    if constexpr (sizeof(T) == sizeof(f32)) return __fma_rn(a, b, sum);
#endif
    return sum + a * b;
  }

  /// For one column of the template.
  template <class Read>
  void add_products(int across, int height, const Sum* weights, const Read& read) {
    Row pixels[rows];
    UNROLLED(k, rows - 1) read(across, k, pixels[k]);
    for (int first = 0; first < height; first += rows) {
      UNROLLED(turn, rows) {
        const int down = first + turn;
        if (down >= height) break;
        read(across, down + rows - 1, pixels[(turn + rows - 1) % rows]);
        const Sum weight = weights[across * height + down];
        UNROLLED(k, rows) EACH_LANE(i, columns) {
          products[k][i] = add_product(products[k][i], pixels[(turn + k) % rows][i], weight);
        }
      }
    }
  }

  /// One row is added up once, for all the windows that hold it.
  template <class Read>
  void add_row(int down, int width, int height, const Read& read) {
    Row row_values{};
    Row row_squares{};
    for (int across = 0; across < width; ++across) {
      Row pixels;
      read(across, down, pixels);
      EACH_LANE(i, columns) {
        row_values[i] += pixels[i];
        row_squares[i] = add_product(row_squares[i], pixels[i], pixels[i]);
      }
    }
    UNROLLED(k, rows) {
      if (down < k || down >= k + height) continue;
      EACH_LANE(i, columns) {
        values[k][i] += row_values[i];
        squares[k][i] += row_squares[i];
      }
    }
  }

  template <class Read>
  void add_up(int width, int height, const Sum* weights, Scoring scoring, const Read& read) {
#ifdef __CUDACC_RTC__
#pragma unroll 1
#endif
    for (int across = 0; across < width; ++across) add_products(across, height, weights, read);
    if (!scoring.needs_windows()) return;
#ifdef __CUDACC_RTC__
#pragma unroll 1
#endif
    for (int down = 0; down < height + rows - 1; ++down) add_row(down, width, height, read);
  }

  template <class Score>
  void put(const Match<T, Score>& match, int x, int y, int item) const {
    UNROLLED(k, rows)
    EACH_LANE(i, columns) match.put(x + i, y + k, item, products[k][i], {values[k][i], squares[k][i]});
  }
};

}  // namespace onepass::algorithms
