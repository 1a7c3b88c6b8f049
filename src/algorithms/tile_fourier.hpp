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
  int x_of(int cell) const { return cell & bits_below(width_bits); }
  int y_of(int cell) const { return cell >> width_bits & bits_below(height_bits); }
  u32 tile_of(int cell) const { return cell >> (width_bits + height_bits); }
  Phasor& at(int x, int y, int tile, int item) const {
    return cells((((tile << height_bits) + y) << width_bits) + x, item);
  }
};

/// A source of cells, which are counted through the whole stack. `mate` is a cell of the same tile, which several calls
/// share, so that they also share what follows from it.
struct StoredCells {
  Plane<Phasor> cells;

  Phasor operator()(int /*mate*/, int cell, int item) const { return cells(cell, item); }
};

/// The stages for `bits` bits of one axis, from bit `low` up. A team does them on its cells in shared memory, in rounds
/// that each member does in registers.
struct Stages {
  static constexpr int round_bits = 3;
  static constexpr int rounds = 3;
  static constexpr int member_cells = 1 << round_bits;
  static constexpr int team_bits = 11;
  static_assert(team_size * member_cells == 1 << team_bits);
  Plane<Phasor> cells;
  int count;
  /// Half a turn clockwise, in 1 << `table_bits` steps: a row of cosines and a row of sines.
  Plane<f64> twiddles;
  int table_bits;
  /// Where the axis starts in a cell's index.
  int axis_shift;
  int low;
  int bits;

  /// A place in a team starts with this many of the cell's lowest bits, so that neighbours move together. The stages'
  /// bits follow.
  int near_bits() const { return lesser(axis_shift + low, team_bits - greater(bits, int{round_bits})); }
  int teams() const { return groups_of(1 << (team_bits + far_bits()), count) << far_bits(); }
  /// Those between the two, which tell teams apart.
  int far_bits() const { return axis_shift + low - near_bits(); }
  int cell_at(int team, int place) const {
    const int upper = (team >> far_bits() << (team_bits - near_bits())) + (place >> near_bits());
    return (((upper << far_bits()) + (team & bits_below(far_bits()))) << near_bits()) +
           (place & bits_below(near_bits()));
  }
};

template <bool inverse, class Source>
struct Butterflies : Stages {
  static constexpr int phases = rounds + 2;
  struct Shared {
    Phasor padded[team_size * (member_cells + 1)];
    Phasor& operator[](int place) { return padded[place + (place >> round_bits)]; }
  };
  Source source;

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    if (phase > 0 && phase <= rounds) return do_round(inverse ? phase - 1 : rounds - phase, member, team, shared);
    // A tile has at least `run` * `member_cells` cells, so a member's lie in one.
    constexpr int run = 32;
    const int place = member / run * run * member_cells + member % run;
    const int first = cell_at(team, place);
    if (phase == 0) {
      Phasor own[member_cells] = {};
      if (first < count) UNROLLED(k, member_cells) own[k] = source(first, first + cell_at(0, k * run), item);
      UNROLLED(k, member_cells) shared[place + k * run] = own[k];
    } else if (first < count) {
      UNROLLED(k, member_cells) cells(first + cell_at(0, k * run), item) = shared[place + k * run];
    }
  }

  void do_round(int round, int member, int team, Shared& shared) const {
    if (round * round_bits >= bits) return;
    // The last round may have to start early, and then skips the stages of the one before.
    const int start = lesser(round * round_bits, team_bits - round_bits - near_bits());
    const int shift = near_bits() + start;
    const int first = (member >> shift << (shift + round_bits)) + (member & bits_below(shift));
    const int angle = cell_at(team, first) >> axis_shift & bits_below(low + start);
    Phasor own[member_cells];
    UNROLLED(k, member_cells) own[k] = shared[first + (k << shift)];
    UNROLLED(stage, round_bits) {
      const int bit = inverse ? stage : round_bits - 1 - stage;
      if (start + bit < round * round_bits || start + bit >= bits) continue;
      UNROLLED(k, member_cells) {
        if ((k >> bit & 1) != 0) continue;
        const int step = (((k & bits_below(bit)) << (low + start)) + angle) << (table_bits - low - start - bit);
        const Phasor twiddle{twiddles(step, 0, 0), twiddles(step, 1, 0)};
        const Phasor a = own[k];
        const Phasor b = inverse ? own[k | 1 << bit] * twiddle.conjugate() : own[k | 1 << bit];
        own[k] = a + b;
        own[k | 1 << bit] = inverse ? a - b : (a - b) * twiddle;
      }
    }
    UNROLLED(k, member_cells) shared[first + (k << shift)] = own[k];
  }
};

#ifndef __CUDACC_RTC__
/// Leaves the transform of what `source` gives in the stack. There and back multiplies by the tile's area.
template <bool inverse, class Machine, class Source>
void transform_tiles(Machine& machine, const TileStack& stack, int tiles, const Plane<f64>& twiddles,
                     const Source& source) {
  for (const bool down : {false, true}) {
    const int length_bits = down ? stack.height_bits : stack.width_bits;
    const int passes = groups_of(Stages::rounds * Stages::round_bits, length_bits);
    for (int turn = 0; turn < passes; ++turn) {
      const int pass = inverse ? turn : passes - 1 - turn;
      const int low = length_bits * pass / passes;
      const Stages stages{stack.cells,
                          tiles * stack.area(),
                          twiddles,
                          lowest_bit(twiddles.width),
                          down ? stack.width_bits : 0,
                          low,
                          length_bits * (pass + 1) / passes - low};
      if (!down && turn == 0) {
        machine.each_team(stages.teams(), Butterflies<inverse, Source>{stages, source});
      } else {
        machine.each_team(stages.teams(), Butterflies<inverse, StoredCells>{stages, {stack.cells}});
      }
    }
  }
}
#endif

}  // namespace onepass::algorithms
