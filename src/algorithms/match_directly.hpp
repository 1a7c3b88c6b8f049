// Matching a small template, by adding up its sums directly.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/match_scores.hpp"
#endif

namespace onepass::algorithms {

// A GPU's neighbouring threads take neighbouring columns. A CPU takes them as the lanes of a vector.
template <bool on_gpu>
constexpr int direct_rows = on_gpu ? 8 : 4;
template <bool on_gpu>
constexpr int direct_columns = on_gpu ? 1 : 8;

/// A block of scores, whose pixels slide down through registers.
template <class T, class Score, class Sum, bool products_only, bool on_gpu>
struct MatchDirectly {
  static constexpr int rows = direct_rows<on_gpu>;
  static constexpr int columns = direct_columns<on_gpu>;
  using Row = Sum[columns];
  struct Block {
    Row products[rows];
    Row values[rows];
    Row squares[rows];
  };
  Match<T, Score> match;

  static Sum add_product(Sum sum, Sum a, Sum b) {
#ifdef __CUDACC_RTC__
    // The product of two f32 is exact in an f64, so fusing it changes no bit.
    if constexpr (sizeof(T) == sizeof(f32)) return __fma_rn(a, b, sum);
#endif
    return sum + a * b;
  }

  void operator()(int group, int band, int item) const {
    const int x = group * columns;
    const int y = band * rows;
    const Plane<T>& image = match.image;
    const int left = x - match.left;
    const int top = y - match.top;
    Block sums{};
    if (image.contains(left, top) &&
        image.contains(left + match.pattern.width + columns - 2, top + match.pattern.height + rows - 2)) {
      const Plane<T> corner = image.from(left, top, item);
      add_up(sums, item, [&](int across, int down, Row& row) {
        if (on_gpu || corner.step != sizeof(T)) {
          EACH_LANE(i, columns) row[i] = corner(across + i, down, 0);
        } else {
          EACH_LANE(i, columns) row[i] = (&corner(across, down, 0))[i];
        }
      });
    } else {
      add_up(sums, item, [&](int across, int down, Row& row) {
        EACH_LANE(i, columns) row[i] = match.pixel(x + across + i, y + down, item);
      });
    }
    UNROLLED(k, rows) EACH_LANE(i, columns) {
      const Sums window{static_cast<f64>(sums.values[k][i]), static_cast<f64>(sums.squares[k][i])};
      match.put(x + i, y + k, item, sums.products[k][i], window);
    }
  }

  template <class Read>
  void add_up(Block& sums, int item, const Read& read) const {
    const Plane<T> pattern = match.pattern.from(0, 0, item);
    for (int across = 0; across < pattern.width; ++across) {
      Row pixels[rows];
      UNROLLED(k, rows - 1) read(across, k, pixels[k]);
      for (int first = 0; first < pattern.height; first += rows) {
        UNROLLED(turn, rows) {
          const int down = first + turn;
          if (down >= pattern.height) break;
          read(across, down + rows - 1, pixels[(turn + rows - 1) % rows]);
          const Sum weight = pattern(across, down, 0);
          UNROLLED(k, rows) EACH_LANE(i, columns) {
            const Sum pixel = pixels[(turn + k) % rows][i];
            sums.products[k][i] = add_product(sums.products[k][i], pixel, weight);
            if (products_only) continue;
            sums.values[k][i] += pixel;
            sums.squares[k][i] = add_product(sums.squares[k][i], pixel, pixel);
          }
        }
      }
    }
  }
};

}  // namespace onepass::algorithms
