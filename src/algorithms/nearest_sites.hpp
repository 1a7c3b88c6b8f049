// The exact Euclidean distance transform.
//
// First each pixel finds the nearest site in its own column. Along a row, the column that holds the nearest site of all
// never moves left as x grows. So a few pixels search the whole row, and ever more between them search only between
// their neighbours' answers. Ties go to the leftmost site, and then to the upper one.
// A CPU, whose thread can take a whole row, does better to sweep it.
#pragma once

#ifndef __CUDACC_RTC__
#include <vector>

#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

/// The most that width + height can be for offsets to fit an i16, and squared distances a u32.
constexpr int short_offset_span = 32767;
constexpr int refinement_bits = 3;
constexpr int no_site = -1;

/// A band is 32 rows of a column, with a bit for each site.
struct FindSites {
  Plane<u8> image;
  Plane<u32> sites;

  void operator()(int x, int band, int item) const {
    u32 bits = 0;
    UNROLLED(k, 32) bits |= 32 * band + k < image.height && image(x, 32 * band + k, item) == 0 ? 1U << k : 0;
    sites(x, band, item) = bits;
  }
};

/// Sweeps a column down if `upward` is 0, and else up.
struct LinkBands {
  Plane<u32> sites;
  /// The rows of the nearest sites above and below each band.
  Plane<int> beyond[2];

  void operator()(int x, int upward, int item) const {
    constexpr int in_flight = 16;
    const Plane<int> rows = upward != 0 ? beyond[1] : beyond[0];
    const auto band_at = [&](int turn) { return upward != 0 ? sites.height - 1 - turn : turn; };
    int last = no_site;
    for (int turn = 0; turn < sites.height; turn += in_flight) {
      u32 bits[in_flight];
      UNROLLED(k, in_flight) bits[k] = turn + k < sites.height ? sites(x, band_at(turn + k), item) : 0;
      UNROLLED(k, in_flight) {
        const int band = band_at(turn + k);
        if (turn + k < sites.height) rows(x, band, item) = last;
        if (bits[k] != 0) last = 32 * band + (upward != 0 ? lowest_bit(bits[k]) : 31 - leading_zeros(bits[k]));
      }
    }
  }
};

/// The offset to the column's nearest site. Without one it is width + height, which is further than any.
template <class Offset>
struct MeasureColumns {
  LinkBands bands;
  Plane<Offset> offsets;

  void operator()(int x, int band, int item) const {
    const int far = offsets.width + offsets.height;
    const u32 bits = bands.sites(x, band, item);
    const int below = bands.beyond[1](x, band, item);
    int above = bands.beyond[0](x, band, item);
    UNROLLED(k, 32) {
      const int y = 32 * band + k;
      if ((bits >> k & 1) != 0) above = y;
      const int up = above == no_site ? far : y - above;
      const int down = bits >> k != 0 ? lowest_bit(bits >> k) : below == no_site ? far : below - y;
      if (y < offsets.height) offsets(x, y, item) = static_cast<Offset>(up <= down && up != far ? -up : down);
    }
  }
};

/// Sample k of a row lies at k << `shift`, or at the row's end.
template <class Offset, class Square>
struct RowSearch {
  Plane<Offset> offsets;
  /// The answers of samples that are 1 << refinement_bits times as far apart. The first search has none.
  Plane<Offset> coarser;
  int shift;

  static Square square(int dx, int dy) {
    return static_cast<Square>(dx) * static_cast<Square>(dx) + static_cast<Square>(dy) * static_cast<Square>(dy);
  }

  int nearest_column(int sample, int y, int item) const {
    const int x = static_cast<int>(lesser(i64{sample} << shift, i64{offsets.width - 1}));
    int first = 0;
    int last = offsets.width - 1;
    if (coarser.width != 0) {
      first = coarser(sample >> refinement_bits, y, item);
      last = coarser(lesser((sample >> refinement_bits) + 1, coarser.width - 1), y, item);
      if (first == last || sample % (1 << refinement_bits) == 0) return first;
    }
    const Offset* row = &offsets(0, y, item);
    const auto cost = [&](int column) { return square(column - x, row[column]); };
    // No column further off than some known site can hold the nearest. The margin covers the rounding.
    Square best = lesser(lesser(cost(first), cost(last)), cost(lesser(greater(x, first), last)));
    const int reach = static_cast<int>(sqrt(static_cast<f32>(best)) * 1.00001F) + 1;
    first = greater(first, x - reach);
    last = lesser(last - x, reach) + x;
    int nearest = first;
    for (int column = last; column >= first; --column) {
      const Square own = cost(column);
      nearest = own <= best ? column : nearest;
      best = lesser(best, own);
    }
    return nearest;
  }
};

template <class Offset, class Square>
struct SearchSamples {
  RowSearch<Offset, Square> search;
  Plane<Offset> answers;

  void operator()(int sample, int y, int item) const {
    answers(sample, y, item) = static_cast<Offset>(search.nearest_column(sample, y, item));
  }
};

template <class Offset, class Square>
struct SearchPixels {
  RowSearch<Offset, Square> search;
  Plane<f32> distances;
  Plane<Offset> across;
  Plane<Offset> down;

  void operator()(int x, int y, int item) const { put(x, y, item, search.nearest_column(x, y, item)); }

  void put(int x, int y, int item, int column) const {
    const int dy = search.offsets(column, y, item);
    const Square square = search.square(column - x, dy);
    across.put(x, y, item, static_cast<Offset>(column - x));
    down.put(x, y, item, static_cast<Offset>(dy));
    distances.put(x, y, item,
                  dy == search.offsets.width + search.offsets.height ? infinite()
                  : square <= 1 << 24                                ? sqrt(static_cast<f32>(square))
                                      : static_cast<f32>(sqrt(static_cast<f64>(square))));
  }
};

#ifndef __CUDACC_RTC__
/// Keeps the columns that are nearest somewhere, each with the first pixel where it is (Meijster, Roerdink, Hesselink).
template <class Offset, class Square>
struct SweepRow {
  SearchPixels<Offset, Square> pixels;

  void operator()(int /*x*/, int y, int item) const {
    struct Stretch {
      i64 column;
      /// The squared distance from x, less x * x - 2 * x * column.
      i64 base;
      i64 start;
    };
    const int width = pixels.search.offsets.width;
    const Offset* row = &pixels.search.offsets(0, y, item);
    std::vector<Stretch> stretches(width);
    int count = 0;
    for (i64 column = 0; column < width; ++column) {
      const i64 base = column * column + i64{row[column]} * row[column];
      i64 start = 0;
      for (; count > 0; --count) {
        const Stretch& last = stretches[count - 1];
        if (base - last.base < 2 * (column - last.column) * last.start) continue;
        start = (base - last.base) / (2 * (column - last.column)) + 1;
        break;
      }
      if (start < width) stretches[count++] = {column, base, start};
    }
    for (int x = width - 1; x >= 0; --x) {
      pixels.put(x, y, item, static_cast<int>(stretches[count - 1].column));
      count -= stretches[count - 1].start == x ? 1 : 0;
    }
  }
};

template <class Offset, class Square, class Machine>
void search_rows(Machine& machine, const LinkBands& bands, int height) {
  const int width = bands.sites.width;
  RowSearch<Offset, Square> search{machine.template scratch<Offset>(width, height), {}, 0};
  machine.each(width, bands.sites.height, MeasureColumns<Offset>{bands, search.offsets});
  const auto pixels = [&] {
    return SearchPixels<Offset, Square>{search, machine.template output<f32>(0), machine.template output<Offset>(1, 0),
                                        machine.template output<Offset>(1, 1)};
  };
  if constexpr (Machine::is_gpu) {
    while (width >> search.shift > 1 << refinement_bits) search.shift += refinement_bits;
    for (; search.shift > 0; search.shift -= refinement_bits) {
      const auto answers = machine.template scratch<Offset>(groups_of(1 << search.shift, width - 1) + 1, height);
      machine.each(answers.width, height, SearchSamples<Offset, Square>{search, answers});
      search.coarser = answers;
    }
    machine.each(width, height, pixels());
  } else {
    machine.each(1, height, SweepRow<Offset, Square>{pixels()});
  }
}

/// From a u8 image whose zeros are the sites, gives the distance and the offset to the nearest.
template <class Machine>
void find_nearest_sites(Machine& machine) {
  const auto image = machine.template input<u8>(0);
  const int count = groups_of(32, image.height);
  const LinkBands bands{
      machine.template scratch<u32>(image.width, count),
      {machine.template scratch<int>(image.width, count), machine.template scratch<int>(image.width, count)}};
  machine.each(image.width, count, FindSites{image, bands.sites});
  machine.each(image.width, 2, bands);
  if (image.width + image.height <= short_offset_span) return search_rows<i16, u32>(machine, bands, image.height);
  search_rows<int, u64>(machine, bands, image.height);
}
#endif

}  // namespace onepass::algorithms
