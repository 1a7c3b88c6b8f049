// Two-dimensional Fourier transforms of a stack of tiles, in place. The spectrum stays in bit-reversed order, which
// does not matter to a correlation. The twiddles come from a table, so both devices give the same bits.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

struct alignas(16) Phasor {
  f64 real;
  f64 imaginary;

  Phasor operator+(Phasor other) const { return {real + other.real, imaginary + other.imaginary}; }
  Phasor operator-(Phasor other) const { return {real - other.real, imaginary - other.imaginary}; }
  Phasor operator*(Phasor other) const {
    return {real * other.real - imaginary * other.imaginary, real * other.imaginary + imaginary * other.real};
  }
  Phasor conjugate() const { return {real, -imaginary}; }
};

struct TileStack {
  Plane<Phasor> cells;
  int width_bits;
  int height_bits;

  int area() const { return 1 << (width_bits + height_bits); }
  Phasor& at(int x, int y, int tile, int item) const {
    return cells((((tile << height_bits) + y) << width_bits) + x, item);
  }
};

constexpr int radix_bits = 4;

/// The stages for `bits` bits of one axis, from bit `low` up.
template <bool inverse>
struct Butterflies {
  Plane<Phasor> cells;
  /// Half a turn clockwise, in 1 << `table_bits` steps: a row of cosines and a row of sines.
  Plane<f64> twiddles;
  int table_bits;
  /// Where the axis starts in a cell's index.
  int axis_shift;
  int low;
  int bits;

  void operator()(int group, int /*y*/, int item) const {
    constexpr int radix = 1 << radix_bits;
    const int shift = axis_shift + low;
    const int first = (group >> shift << (shift + bits)) + (group & bits_below(shift));
    const int phase = first >> axis_shift & bits_below(low);
    Phasor own[radix];
    UNROLLED(k, radix) own[k] = k >> bits == 0 ? cells(first + (k << shift), item) : Phasor{};
    UNROLLED(stage, radix_bits) {
      const int bit = inverse ? stage : radix_bits - 1 - stage;
      UNROLLED(k, radix) {
        if (bit >= bits || (k >> bit & 1) != 0) continue;
        const int step = (((k & bits_below(bit)) << low) + phase) << (table_bits - low - bit);
        const Phasor twiddle{twiddles(step, 0, 0), twiddles(step, 1, 0)};
        const Phasor a = own[k];
        const Phasor b = inverse ? own[k | 1 << bit] * twiddle.conjugate() : own[k | 1 << bit];
        own[k] = a + b;
        own[k | 1 << bit] = inverse ? a - b : (a - b) * twiddle;
      }
    }
    UNROLLED(k, radix) {
      if (k >> bits == 0) cells(first + (k << shift), item) = own[k];
    }
  }
};

#ifndef __CUDACC_RTC__
/// There and back multiplies by the tile's area.
template <bool inverse, class Machine>
void transform_tiles(Machine& machine, const TileStack& stack, int tiles, const Plane<f64>& twiddles) {
  for (const bool down : {false, true}) {
    const int length_bits = down ? stack.height_bits : stack.width_bits;
    const int passes = (length_bits + radix_bits - 1) / radix_bits;
    for (int turn = 0; turn < passes; ++turn) {
      const int pass = inverse ? turn : passes - 1 - turn;
      const int low = length_bits * pass / passes;
      const int bits = length_bits * (pass + 1) / passes - low;
      machine.each(tiles * stack.area() >> bits, 1,
                   Butterflies<inverse>{stack.cells, twiddles, lowest_bit(twiddles.width), down ? stack.width_bits : 0,
                                        low, bits});
    }
  }
}
#endif

}  // namespace onepass::algorithms
