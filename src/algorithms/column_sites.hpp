// The first half of the distance transform: each pixel's nearest site in its own column.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

/// Columns are handled in chunks. Those that fill the last one up have no sites.
constexpr int chunk_columns = 8;
/// A band has a bit for each of its rows.
constexpr int band_rows = 32;
template <class T>
using Chunk = Group<T, chunk_columns>;

struct FindSites {
  static constexpr int columns = 4;
  Plane<u8> image;
  /// A site has none of these bits.
  u8 tested;
  Plane<u32> sites;

  void operator()(int group, int band, int item) const {
    const int x = columns * group;
    const int rows = image.height - band_rows * band;
    const u8* corner = &image(x, band_rows * band, item);
    Group<u32, columns> bits{};
    if (x + columns <= image.width && rows >= band_rows &&
        (reinterpret_cast<u64>(corner) | image.row_stride) % 4 == 0) {
      bits = sites_in([&](int y) { return *reinterpret_cast<const u32*>(corner + y * image.row_stride); });
    } else if (x < image.width) {
      // Past an edge this reads the last pixel again, so that no load waits for a test.
      bits = sites_in([&](int y) {
        const u8* row = corner + lesser(y, rows - 1) * image.row_stride;
        u32 bytes = 0;
        UNROLLED(k, columns) bytes |= u32{row[lesser(k, image.width - 1 - x)]} << 8 * k;
        return bytes;
      });
      UNROLLED(k, columns) bits.at[k] &= x + k >= image.width ? 0 : rows < band_rows ? bits_below(rows) : ~0U;
    }
    group_at<columns>(sites(x, band, item)) = bits;
  }

  template <class Read>
  Group<u32, columns> sites_in(const Read& four_bytes) const {
    Group<u32, columns> bits{};
    UNROLLED(part, band_rows / 8) {
      u32 zeros = 0;
      UNROLLED(y, 8) {
        const u32 bytes = four_bytes(8 * part + y) & tested * 0x01010101U;
        zeros = zeros >> 1 | (~(((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080);
      }
      UNROLLED(k, columns) bits.at[k] |= (zeros >> 8 * k & 255) << 8 * part;
    }
    return bits;
  }
};

/// Sweeps a column down if `upward` is 0, and else up.
struct LinkBands {
  Plane<u32> sites;
  /// The rows of the nearest sites above and below each band.
  Plane<int> beyond[2];
  /// Further than any site. A column without one has this offset, or a little more.
  int far;

  void operator()(int x, int upward, int item) const {
    constexpr int in_flight = 16;
    const Plane<int> rows = upward != 0 ? beyond[1] : beyond[0];
    const auto band_at = [&](int turn) { return upward != 0 ? sites.height - 1 - turn : turn; };
    int last = upward != 0 ? greatest_int : -far - band_rows;
    for (int turn = 0; turn < sites.height; turn += in_flight) {
      u32 bits[in_flight];
      UNROLLED(k, in_flight) bits[k] = turn + k < sites.height ? sites(x, band_at(turn + k), item) : 0;
      UNROLLED(k, in_flight) {
        const int band = band_at(turn + k);
        if (turn + k < sites.height) rows(x, band, item) = last;
        if (bits[k] != 0) last = band_rows * band + (upward != 0 ? lowest_bit(bits[k]) : 31 - leading_zeros(bits[k]));
      }
    }
  }
};

template <class Offset>
struct ColumnSites {
  /// Down to each column's nearest site, or of two to the upper.
  Plane<Chunk<Offset>> offsets;
  /// The least magnitude in each chunk.
  Plane<Offset> least;
};

template <class Offset>
struct MeasureColumns {
  static constexpr int rows = 8;
  LinkBands bands;
  ColumnSites<Offset> columns;

  void operator()(int chunk, int group, int item) const {
    const int top = rows * group;
    const int band = top / band_rows;
    const int skipped = top % band_rows;
    Chunk<u32> bits = group_at<chunk_columns>(bands.sites(chunk_columns * chunk, band, item));
    const Chunk<int> above = group_at<chunk_columns>(bands.beyond[0](chunk_columns * chunk, band, item));
    const Chunk<int> below = group_at<chunk_columns>(bands.beyond[1](chunk_columns * chunk, band, item));
    // From the rows just outside the group.
    int up[chunk_columns];
    int down[rows + 1][chunk_columns];
    UNROLLED(k, chunk_columns) {
      const u32 before = bits.at[k] & bits_below(skipped);
      bits.at[k] >>= skipped;
      const u32 after = bits.at[k] >> rows;
      up[k] = before != 0 ? skipped - band_rows + leading_zeros(before) : top - 1 - above.at[k];
      down[rows][k] = after != 0 ? lowest_bit(after) : lesser(below.at[k] - top - rows, bands.far);
    }
    UNROLLED(turn, rows) {
      const int y = rows - 1 - turn;
      EACH_LANE(k, chunk_columns) down[y][k] = (bits.at[k] >> y & 1) != 0 ? 0 : down[y + 1][k] + 1;
    }
    UNROLLED(y, rows) {
      Chunk<Offset> offsets;
      int least = greatest_int;
      EACH_LANE(k, chunk_columns) {
        up[k] = lesser(up[k] + 1, down[y][k] == 0 ? 0 : greatest_int);
        offsets.at[k] = static_cast<Offset>(up[k] <= down[y][k] ? -up[k] : down[y][k]);
        least = lesser(least, lesser(up[k], down[y][k]));
      }
      if (top + y >= columns.least.height) return;
      columns.offsets(chunk, top + y, item) = offsets;
      columns.least(chunk, top + y, item) = static_cast<Offset>(least);
    }
  }
};

#ifndef __CUDACC_RTC__
template <class Offset, class Machine>
ColumnSites<Offset> find_column_sites(Machine& machine, const Plane<u8>& image, u8 tested) {
  const int chunks = groups_of(chunk_columns, image.width);
  const int width = chunk_columns * chunks;
  const int count = groups_of(band_rows, image.height);
  const LinkBands bands{machine.template scratch<u32>(width, count),
                        {machine.template scratch<int>(width, count), machine.template scratch<int>(width, count)},
                        image.width + image.height};
  const ColumnSites<Offset> columns{machine.template scratch<Chunk<Offset>>(chunks, image.height),
                                    machine.template scratch<Offset>(chunks, image.height)};
  machine.each(width / FindSites::columns, count, FindSites{image, tested, bands.sites});
  machine.each(width, 2, bands);
  machine.each(chunks, groups_of(MeasureColumns<Offset>::rows, image.height), MeasureColumns<Offset>{bands, columns});
  return columns;
}
#endif

}  // namespace onepass::algorithms
