// The watershed. Each pixel is linked to its lowest neighbour, and flat pixels, which have none below them, to each
// other. Every component then ends in one flat, which is either a minimum or drains through an outlet of its own
// height.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/components.hpp"
#endif

namespace onepass::algorithms {

/// A spare bit of the links. A flat pixel's second channel has a bit for each neighbour of its own height.
constexpr int flat_bit = link_bits;
constexpr int neighbours = 8;

// Neighbours are numbered in raster order, so that k and 7 - k are opposite.
constexpr int neighbour_dx(int k) { return (k < 4 ? k : k + 1) % 3 - 1; }
constexpr int neighbour_dy(int k) { return (k < 4 ? k : k + 1) / 3 - 1; }

// A root's sink is the least of its flat's pixels and outlets, with the outlets made negative so that they come first.
constexpr int outlet_flag = ~greatest_int;

/// The watershed has no marks, so their row remembers the roots from before the flats drain.
constexpr LinkBit first_roots = marked_bit;

/// A sink for each of the first roots.
struct Sinks {
  Forest forest;
  Ranks ranks;
  Plane<int> table;

  int& at(u32 rank, int item) const { return table(static_cast<int>(rank), item); }
};

struct ClearSinks {
  Sinks sinks;

  void operator()(int word, int /*y*/, int item) const {
    const u32 roots = sinks.forest.at(word, first_roots, item) = sinks.forest.at(word, root_bit, item);
    const u32 first = sinks.ranks.before(word, item);
    for (int k = 0; k < bit_count(roots); ++k) sinks.at(first + k, item) = greatest_int;
  }
};

struct FindSinks {
  Sinks sinks;
  Plane<u8> level_neighbours;

  void operator()(int word, int /*y*/, int item) const {
    const Forest& forest = sinks.forest;
    const Group<u32, neighbours> level = bit_planes(bytes_of_word(level_neighbours, word, item));
    const u64 row_starts = forest.row_starts(word);
    u32 outlets[neighbours];
    u32 draining = 0;
    // An earlier pixel speaks for the flat.
    u32 spoken_for = 0;
    UNROLLED(k, neighbours) {
      const int dx = neighbour_dx(k);
      const auto beside = [&](LinkBit row) -> u32 {
        return forest.bits_around(word, neighbour_dy(k) * forest.width, row, item) >> (dx + 1);
      };
      const u32 inside = beside(member_bit) & (dx == 0 ? ~0U : ~static_cast<u32>(row_starts >> (dx + 1) / 2));
      outlets[k] = level.at[k] & inside & ~beside(spare_bit);
      draining |= outlets[k];
      if (k < neighbours / 2) spoken_for |= level.at[k] & inside;
    }
    const auto sink_of = [&](int bit) {
      const int pixel = 32 * word + bit;
      int sink = pixel;
      UNROLLED(turn, neighbours) {
        const int k = neighbours - 1 - turn;
        if ((outlets[k] >> bit & 1) != 0)
          sink = (pixel + neighbour_dy(k) * forest.width + neighbour_dx(k)) | outlet_flag;
      }
      return sink;
    };
    const u32 starts = forest.at(word, start_bit, item);
    forest.find_roots(
        draining | (forest.at(word, spare_bit, item) & ~spoken_for), item,
        [&](int bit) { return run_of(32U * word + bit, starts); },
        [&](const int* some, const u32* roots) {
          u32 ranks[chains_in_flight];
          int seen[chains_in_flight];
          UNROLLED(j, chains_in_flight) ranks[j] = sinks.ranks(roots[j], item);
          UNROLLED(j, chains_in_flight) seen[j] = peek(sinks.at(ranks[j], item));
          UNROLLED(j, chains_in_flight) {
            if (j == 0 || some[j] != some[0]) lower_to(sinks.at(ranks[j], item), sink_of(some[j]), seen[j]);
          }
        });
  }
};

/// The first roots of a word whose sinks are outlets.
inline u32 draining_roots(const Sinks& sinks, int word, int item) {
  u32 rank = sinks.ranks.before(word, item);
  u32 draining = 0;
  for (u32 roots = sinks.forest.at(word, first_roots, item); roots != 0; roots &= roots - 1, ++rank)
    draining |= sinks.at(rank, item) < 0 ? roots & -roots : 0;
  return draining;
}

/// Joins each flat to its outlet.
struct DrainFlats {
  Sinks sinks;

  void operator()(int word, int /*y*/, int item) const {
    for (u32 roots = draining_roots(sinks, word, item); roots != 0; roots &= roots - 1) {
      const u32 run = 32U * word + lowest_bit(roots);
      const int outlet = sinks.at(sinks.ranks(run, item), item) & ~outlet_flag;
      sinks.forest.unite(run, sinks.forest.run_at(outlet, item), item);
    }
  }
};

/// Flattens the forest, and hands each minimum to the root of its whole basin.
struct RaiseMinima {
  Sinks sinks;

  void operator()(int word, int /*y*/, int item) const {
    const Forest& forest = sinks.forest;
    forest.flatten(word, item);
    const u32 former = forest.at(word, first_roots, item) & ~forest.at(word, root_bit, item);
    for (u32 roots = former; roots != 0; roots &= roots - 1) {
      const u32 run = 32U * word + lowest_bit(roots);
      const int sink = sinks.at(sinks.ranks(run, item), item);
      if (sink >= 0) sinks.at(sinks.ranks(forest.parents(run, item), item), item) = sink;
    }
  }
};

#ifndef __CUDACC_RTC__
/// Gives labels, or if number 0 is set, the raster index of the first pixel of each one's minimum.
template <class Machine>
void find_basins(Machine& machine) {
  const Forest forest = plant_forest(machine, true);
  const int words = forest.bits.width;
  const auto tiles = unite_runs(machine, forest);
  const Sinks sinks{forest, rank_roots(machine, forest, first_roots), machine.template scratch<int>(32 * words)};
  machine.each(words, 1, ClearSinks{sinks});
  machine.each(words, 1, FindSinks{sinks, machine.template input<u8>(0, 1)});
  machine.each(words, 1, DrainFlats{sinks});
  if (machine.number(0) == 0) return paint_components(machine, tiles, rank_roots(machine, forest, root_bit));
  machine.each(words, 1, RaiseMinima{sinks});
  paint_components(machine, tiles, sinks.ranks, sinks.table);
}
#endif

}  // namespace onepass::algorithms
