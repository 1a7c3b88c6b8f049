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

struct ClearSinks {
  Forest forest;
  Plane<int> sinks;

  void operator()(int word, int /*y*/, int item) const {
    u32 roots = forest.at(word, first_roots, item) = forest.at(word, root_bit, item);
    for (; roots != 0; roots &= roots - 1) sinks(32 * word + lowest_bit(roots), item) = greatest_int;
  }
};

struct FindSinks {
  Forest forest;
  Plane<u8> links;
  Plane<u8> level_neighbours;
  Plane<int> sinks;

  void operator()(int x, int y, int item) const {
    const auto is_flat = [&](int dx, int dy) { return (links(x + dx, y + dy, item) >> flat_bit & 1) != 0; };
    if (!is_flat(0, 0)) return;
    const int level = level_neighbours(x, y, item);
    const int pixel = y * forest.width + x;
    int sink = pixel;
    UNROLLED(k, neighbours) {
      const int dx = neighbour_dx(k);
      const int dy = neighbour_dy(k);
      if ((level >> k & 1) == 0 || !links.contains(x + dx, y + dy)) continue;
      if (!is_flat(dx, dy)) {
        sink = lesser(sink, (pixel + dy * forest.width + dx) | outlet_flag);
      } else if (k < neighbours / 2 && sink >= 0) {
        sink = greatest_int;  // an earlier pixel speaks for the flat
      }
    }
    if (sink != greatest_int) lower_to(sinks(static_cast<int>(forest.root_at(pixel, item)), item), sink);
  }
};

/// Joins each flat to its outlet. Or, once that is done, hands each minimum to the root of its whole basin.
struct FollowSinks {
  Forest forest;
  Plane<int> sinks;
  bool drained;

  void operator()(int word, int /*y*/, int item) const {
    for (u32 roots = forest.at(word, first_roots, item); roots != 0; roots &= roots - 1) {
      const int run = 32 * word + lowest_bit(roots);
      const int sink = peek(sinks(run, item));
      if (!drained && sink < 0) forest.unite(run, forest.run_at(sink & ~outlet_flag, item), item);
      if (drained && sink >= 0) poke(sinks(static_cast<int>(forest.trees(item).root_of(run)), item), sink);
    }
  }
};

#ifndef __CUDACC_RTC__
/// Gives labels, or if number 0 is set, the raster index of the first pixel of each one's minimum.
template <class Machine>
void find_basins(Machine& machine) {
  const Forest forest = grow_forest(machine);
  const int words = forest.bits.width;
  const auto sinks = machine.template scratch<int>(32 * words);
  machine.each(words, 1, ClearSinks{forest, sinks});
  machine.each(forest.width, forest.height,
               FindSinks{forest, machine.template input<u8>(0, 0), machine.template input<u8>(0, 1), sinks});
  machine.each(words, 1, FollowSinks{forest, sinks, false});
  if (machine.number(0) == 0) return paint_components(machine, forest);
  machine.each(words, 1, FollowSinks{forest, sinks, true});
  paint_components(machine, forest, sinks);
}
#endif

}  // namespace onepass::algorithms
