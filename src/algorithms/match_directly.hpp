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

/// The sums for `rows` scores below each other, whose pixels slide down through registers. A `Row` is one sum, or on a
/// CPU a vector of neighbouring ones. `read(across, down, row)` gives pixels, counted from the first window's corner.
template <class T, class Row, int rows>
struct DirectSums {
  Row products[rows];
  Row values[rows];
  Row squares[rows];

  template <class Factor>
  static void add_product(Row& sum, const Row& pixels, const Factor& factor) {
#ifdef __CUDACC_RTC__
    // The product of two f32 is exact in an f64, so fusing it changes no bit.
    if constexpr (sizeof(T) == sizeof(f32)) return void(sum = __fma_rn(pixels, factor, sum));
#endif
    sum += pixels * factor;
  }

  /// For one column of the template.
  template <class Sum, class Read>
  void add_products(int across, int height, const Sum* weights, const Read& read) {
    Row pixels[rows];
    UNROLLED(k, rows - 1) read(across, k, pixels[k]);
    for (int first = 0; first < height; first += rows) {
      UNROLLED(turn, rows) {
        const int down = first + turn;
        if (down >= height) break;
        read(across, down + rows - 1, pixels[(turn + rows - 1) % rows]);
        const Sum weight = weights[across * height + down];
        UNROLLED(k, rows) add_product(products[k], pixels[(turn + k) % rows], weight);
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
      row_values += pixels;
      add_product(row_squares, pixels, pixels);
    }
    UNROLLED(k, rows) {
      if (down < k || down >= k + height) continue;
      values[k] += row_values;
      squares[k] += row_squares;
    }
  }

  template <class Sum, class Read>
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
};

}  // namespace onepass::algorithms
