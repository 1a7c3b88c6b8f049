// Matching a large template. Its sums are correlations of overlapping tiles.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/match_scores.hpp"
#include "algorithms/tile_fourier.hpp"
#endif

namespace onepass::algorithms {

/// The template, and then ones in its place.
template <class T>
struct LoadPattern {
  Plane<T> pattern;
  TileStack spectra;

  Phasor operator()(int mate, int cell, int item) const {
    const int x = spectra.x_of(cell);
    const int y = spectra.y_of(cell);
    return {!pattern.contains(x, y) ? 0 : spectra.tile_of(mate) == 0 ? static_cast<f64>(pattern(x, y, item)) : 1, 0};
  }
};

/// A few blocks of scores. Each has a tile for its products and, if there are that many `layers`, for its squares and
/// values. A tile's real part covers the upper half of the block, and its imaginary part the lower.
template <class T, class Score>
struct Blocks {
  Match<T, Score> match;
  TileStack stack;
  int layers;
  bool whole;
  int first;

  int width() const { return (1 << stack.width_bits) - match.pattern.width + 1; }
  int half_height() const { return (1 << stack.height_bits) - match.pattern.height + 1; }
  int across() const { return groups_of(width(), match.scores.width); }
  int left_of(int block) const { return (first + block) % across() * width(); }
  int top_of(int block) const { return (first + block) / across() * 2 * half_height(); }
};

template <class T, class Score>
struct LoadBlocks {
  Blocks<T, Score> blocks;

  Phasor operator()(int mate, int cell, int item) const {
    const TileStack& stack = blocks.stack;
    const int block = stack.tile_of(mate) / blocks.layers;
    const int x = blocks.left_of(block) + stack.x_of(cell);
    const int y = blocks.top_of(block) + stack.y_of(cell);
    const f64 upper = blocks.match.pixel(x, y, item);
    const f64 lower = blocks.match.pixel(x, y + blocks.half_height(), item);
    return stack.tile_of(mate) % blocks.layers == 1 ? Phasor{upper * upper, lower * lower} : Phasor{upper, lower};
  }
};

struct MultiplySpectra {
  TileStack stack;
  TileStack spectra;
  int layers;

  Phasor operator()(int mate, int cell, int item) const {
    const int pattern = stack.tile_of(mate) % layers == 0 ? 0 : 1;
    return stack.cells(cell, item) * spectra.at(stack.x_of(cell), stack.y_of(cell), pattern, item).conjugate();
  }
};

template <class T, class Score>
struct ScoreBlocks {
  Blocks<T, Score> blocks;

  void operator()(int x, int row, int item) const {
    const int block = row / blocks.half_height();
    const int y = row % blocks.half_height();
    const f64 scale = 1.0 / blocks.stack.area();
    Phasor sums[3] = {};
    UNROLLED(layer, 3) {
      if (layer >= blocks.layers) break;
      const Phasor cell = blocks.stack.at(x, y, block * blocks.layers + layer, item);
      sums[layer] = {cell.real * scale, cell.imaginary * scale};
      // Adding 0 turns a rounded -0 into 0.
      if (blocks.whole) sums[layer] = {rint(sums[layer].real) + 0, rint(sums[layer].imaginary) + 0};
    }
    const int column = blocks.left_of(block) + x;
    const int top = blocks.top_of(block) + y;
    blocks.match.put(column, top, item, sums[0].real, {sums[2].real, sums[1].real});
    blocks.match.put(column, top + blocks.half_height(), item, sums[0].imaginary,
                     {sums[2].imaginary, sums[1].imaginary});
  }
};

#ifndef __CUDACC_RTC__
template <class Machine, class T, class Score>
void match_by_tiles(Machine& machine, Blocks<T, Score>& blocks, TileStack& spectra) {
  constexpr i64 cached_cells = 3 << 19;
  const auto twiddles = machine.template input<f64>(2);
  const Plane<Score>& scores = blocks.match.scores;
  const int area = spectra.area();
  const int count = blocks.across() * groups_of(2 * blocks.half_height(), scores.height);
  const i64 cells = lesser(cached_cells, i64{scores.width} * scores.height / 2);
  const int together = static_cast<int>(greater(cells / area / blocks.layers, i64{1}));
  if (spectra.cells.width == 0) {
    spectra.cells = machine.template scratch<Phasor>(2 * area);
    blocks.stack.cells = machine.template scratch<Phasor>(together * blocks.layers * area);
  }
  transform_tiles<false>(machine, spectra, 2, twiddles, LoadPattern<T>{blocks.match.pattern, spectra});
  for (blocks.first = 0; blocks.first < count; blocks.first += together) {
    const int now = lesser(together, count - blocks.first);
    const int tiles = now * blocks.layers;
    transform_tiles<false>(machine, blocks.stack, tiles, twiddles, LoadBlocks<T, Score>{blocks});
    transform_tiles<true>(machine, blocks.stack, tiles, twiddles,
                          MultiplySpectra{blocks.stack, spectra, blocks.layers});
    machine.each(blocks.width(), now * blocks.half_height(), ScoreBlocks<T, Score>{blocks});
  }
}
#endif

}  // namespace onepass::algorithms
