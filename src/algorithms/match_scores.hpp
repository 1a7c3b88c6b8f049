// Template matching. Every measure follows from three sums under the template: of products, of values and of squares.
// A small template adds them up directly. For a large one they are correlations of overlapping tiles.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/tile_fourier.hpp"
#endif

namespace onepass::algorithms {

/// The numbers of the node. The overhang is that of the first placement.
enum MatchSlot {
  measure_slot,
  normalize_slot,
  overhang_x_slot,
  overhang_y_slot,
  whole_slot,
  tile_width_slot,
  tile_height_slot
};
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

/// The template, and then ones in its place.
template <class T>
struct LoadPattern {
  Plane<T> pattern;
  TileStack spectra;

  void operator()(int x, int y, int item) const {
    const bool inside = pattern.contains(x, y);
    spectra.at(x, y, 0, item) = {inside ? static_cast<f64>(pattern(x, y, item)) : 0, 0};
    spectra.at(x, y, 1, item) = {inside ? 1.0 : 0.0, 0};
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

  void operator()(int x, int row, int item) const {
    const int block = row >> blocks.stack.height_bits;
    const int y = row & bits_below(blocks.stack.height_bits);
    const f64 upper = blocks.match.pixel(blocks.left_of(block) + x, blocks.top_of(block) + y, item);
    const f64 lower =
        blocks.match.pixel(blocks.left_of(block) + x, blocks.top_of(block) + blocks.half_height() + y, item);
    for (int layer = 0; layer < blocks.layers; ++layer) {
      blocks.stack.at(x, y, block * blocks.layers + layer, item) =
          layer == 1 ? Phasor{upper * upper, lower * lower} : Phasor{upper, lower};
    }
  }
};

struct MultiplySpectra {
  TileStack stack;
  TileStack spectra;
  int layers;

  void operator()(int cell, int tile, int item) const {
    Phasor& own = stack.at(cell, 0, tile, item);
    own = own * spectra.at(cell, 0, tile % layers == 0 ? 0 : 1, item).conjugate();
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
  machine.each(1 << spectra.width_bits, 1 << spectra.height_bits, LoadPattern<T>{blocks.match.pattern, spectra});
  transform_tiles<false>(machine, spectra, 2, twiddles);
  for (blocks.first = 0; blocks.first < count; blocks.first += together) {
    const int now = lesser(together, count - blocks.first);
    machine.each(1 << spectra.width_bits, now << spectra.height_bits, LoadBlocks<T, Score>{blocks});
    transform_tiles<false>(machine, blocks.stack, now * blocks.layers, twiddles);
    machine.each(area, now * blocks.layers, MultiplySpectra{blocks.stack, spectra, blocks.layers});
    transform_tiles<true>(machine, blocks.stack, now * blocks.layers, twiddles);
    machine.each(blocks.width(), now * blocks.half_height(), ScoreBlocks<T, Score>{blocks});
  }
}

template <class T, class Score, class Sum, class Machine>
void match_channels(Machine& machine) {
  const int measure = machine.number(measure_slot);
  const bool normalized = machine.number(normalize_slot) != 0;
  const int layers = measure == match_coefficient ? 3 : measure == match_correlation && !normalized ? 1 : 2;
  const Size size = machine.input_shape(1).size();
  const auto sums = machine.template scratch<Sums>(static_cast<int>(size.height));
  // Sums of bytes are exact either way, so there each device takes the way that is faster on it.
  const bool direct = size.width * size.height <= (sizeof(T) == 1 && Machine::is_gpu ? 900 : 256);
  TileStack spectra{{}, machine.number(tile_width_slot), machine.number(tile_height_slot)};
  Blocks<T, Score> blocks{{}, spectra, layers, machine.number(whole_slot) != 0, 0};
  for (int channel = 0; channel < machine.input_shape(0).channels; ++channel) {
    const Match<T, Score> match{machine.template input<T>(0, channel),
                                machine.template input<T>(1, channel),
                                sums,
                                machine.template output<Score>(0, channel),
                                machine.number(overhang_x_slot),
                                machine.number(overhang_y_slot),
                                measure,
                                normalized};
    machine.each(sums.width, 1, SumRows<T>{match.pattern, sums});
    machine.each(1, 1, AddRows{sums});
    const int groups = groups_of(direct_columns<Machine::is_gpu>, match.scores.width);
    const int bands = groups_of(direct_rows<Machine::is_gpu>, match.scores.height);
    if (direct && layers == 1) {
      machine.each(groups, bands, MatchDirectly<T, Score, Sum, true, Machine::is_gpu>{match});
    } else if (direct) {
      machine.each(groups, bands, MatchDirectly<T, Score, Sum, false, Machine::is_gpu>{match});
    } else {
      blocks.match = match;
      match_by_tiles(machine, blocks, spectra);
    }
  }
}

/// The inputs are the image and the template, both of u8, f32 or f64, and the twiddles.
template <class Machine>
void match_template(Machine& machine) {
  const Type type = machine.input_shape(0).type;
  if (type == Type::u8) return match_channels<u8, f32, int>(machine);
  if (type == Type::f32) return match_channels<f32, f32, f64>(machine);
  match_channels<f64, f64, f64>(machine);
}
#endif

}  // namespace onepass::algorithms
