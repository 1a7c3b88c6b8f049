// The watershed. Each pixel is linked to its lowest neighbour, and flat pixels, which have none below them, to each
// other. Every component then ends in one flat, which is either a minimum or drains through an outlet of its own
// height.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/components.hpp"
#endif

namespace onepass::algorithms {

/// A pixel's flow is the neighbour that it drains to, or this plus a bit for each neighbour of its own height.
constexpr int flat_flow = 256;
constexpr int neighbours = 8;

// Neighbours are numbered in raster order, so that k and 7 - k are opposite.
constexpr int neighbour_dx(int k) { return (k < 4 ? k : k + 1) % 3 - 1; }
constexpr int neighbour_dy(int k) { return (k < 4 ? k : k + 1) / 3 - 1; }

// A root's sink is the least of its flat's pixels and outlets, with the outlets made negative so that they come first.
constexpr int outlet_flag = ~greatest_int;

struct ClearSinks {
  Forest forest;
  Plane<int> sinks;

  void operator()(int index, int /*y*/, int item) const {
    for (u32 roots = forest.words(index, item).roots; roots != 0; roots &= roots - 1)
      sinks(32 * index + lowest_bit(roots), item) = greatest_int;
  }
};

struct FindSinks {
  Forest forest;
  Plane<i16> flows;
  Plane<int> sinks;

  void operator()(int x, int y, int item) const {
    const int flow = flows(x, y, item);
    if (flow < flat_flow) return;
    const int pixel = y * forest.width + x;
    int sink = pixel;
    UNROLLED(k, neighbours) {
      const int dx = neighbour_dx(k);
      const int dy = neighbour_dy(k);
      if ((flow >> k & 1) == 0 || !flows.contains(x + dx, y + dy)) continue;
      if (flows(x + dx, y + dy, item) < flat_flow) {
        sink = lesser(sink, (pixel + dy * forest.width + dx) | outlet_flag);
      } else if (k < neighbours / 2 && sink >= 0) {
        sink = greatest_int;  // an earlier pixel speaks for the flat
      }
    }
    if (sink != greatest_int) lower_to(sinks(forest.parents(forest.run_at(pixel, item), item), item), sink);
  }
};

struct DrainFlats {
  Forest forest;
  Plane<int> sinks;

  void operator()(int index, int /*y*/, int item) const {
    for (u32 roots = forest.words(index, item).roots; roots != 0; roots &= roots - 1) {
      const int run = 32 * index + lowest_bit(roots);
      const int sink = sinks(run, item);
      if (sink < 0) forest.unite(run, forest.run_at(sink & ~outlet_flag, item), item);
    }
  }
};

/// Hands each minimum to the root of its whole basin.
struct GatherMinima {
  Forest forest;
  Plane<int> sinks;

  void operator()(int index, int /*y*/, int item) const {
    for (u32 roots = forest.words(index, item).roots; roots != 0; roots &= roots - 1) {
      const int run = 32 * index + lowest_bit(roots);
      const int sink = peek(sinks(run, item));
      if (sink >= 0) poke(sinks(forest.root_of(run, item), item), sink);
    }
  }
};

struct NameRunsByMinima {
  Forest forest;
  Plane<int> sinks;

  void operator()(int index, int /*y*/, int item) const {
    for (int k = 0, runs = bit_count(forest.words(index, item).starts); k < runs; ++k) {
      int& root = forest.parents(32 * index + k, item);
      root = sinks(root, item);
    }
  }
};

#ifndef __CUDACC_RTC__
/// From links and flows, gives labels, or if number 0 is set, the raster index of the first pixel of each one's
/// minimum.
template <class Machine>
void find_basins(Machine& machine) {
  const Forest forest = grow_forest(machine);
  const int words = forest.words.width;
  const auto sinks = machine.template scratch<int>(forest.parents.width);
  const FindRoots find_roots{forest, machine.template scratch<int>(words)};
  machine.each(words, 1, find_roots);
  machine.each(words, 1, ClearSinks{forest, sinks});
  machine.each(forest.width, forest.height, FindSinks{forest, machine.template input<i16>(1), sinks});
  machine.each(words, 1, DrainFlats{forest, sinks});
  if (machine.number(0) == 0) return paint_labels(machine, forest);
  machine.each(words, 1, GatherMinima{forest, sinks});
  machine.each(words, 1, find_roots);
  machine.each(words, 1, NameRunsByMinima{forest, sinks});
  machine.each(groups_of(4, forest.width), forest.height, PaintRuns{forest, machine.template output<int>(0)});
}
#endif

}  // namespace onepass::algorithms
