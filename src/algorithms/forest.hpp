// Union-find over runs of pixels, which are counted in raster order and handled 32 to a word.
//
// A root is the first run of its component, whatever the order of the unions, which makes results deterministic. Paths
// are halved as they are followed, so the time hardly depends on a component's shape.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif
#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace onepass::algorithms {

/// The bits of a pixel's byte of links, and then more rows of a forest. A link counts only between two members.
enum LinkBit {
  member_bit,
  marked_bit,
  left_bit,
  up_bit,
  up_left_bit,
  up_right_bit,
  link_bits,
  /// The first pixel of each run. No run crosses into the next word.
  start_bit = link_bits,
  /// These two have a bit per run, not per pixel. Only a run that was a root in its tile can be another's parent.
  root_bit,
  tile_root_bit,
  /// For an algorithm's own use. On request it starts as the first spare bit of the links.
  spare_bit,
  forest_rows
};

/// The root of every component that has a marked pixel.
constexpr u32 marked_root = ~0U;

/// The pixels from the lowest bit of `starts` up to the next one.
inline u32 first_run(u32 starts) {
  const u32 rest = starts & (starts - 1);
  return (rest & -rest) - (starts & -starts);
}

/// A bit for each run.
inline u32 all_runs(u32 starts) { return starts == ~0U ? starts : bits_below(bit_count(starts)); }

/// Run k of word w is node 32 w + k. The pixel must be a member.
inline u32 run_of(u32 pixel, u32 starts) { return (pixel & ~31U) + bit_count(starts << (~pixel & 31)) - 1; }

/// Calls `visit(bits)` with the places of `chains_in_flight` set bits at a time. The last few may repeat their first.
template <class Visit>
void in_fews(u32 set, const Visit& visit) {
  while (set != 0) {
    int some[chains_in_flight];
    UNROLLED(j, chains_in_flight) {
      some[j] = j == 0 || set != 0 ? lowest_bit(set) : some[0];
      set &= set - 1;
    }
    visit(some);
  }
}

/// An int for each run. Row k has every word's run k, so that few runs touch little memory.
struct RunTable {
  Plane<int> cells;

  int& operator()(u32 run, int item) const { return (&cells(0, 0, item))[(run & 31) * cells.width + (run >> 5)]; }
};

struct Trees {
  RunTable parents;
  int item;

  int& parent_of(u32 run) const { return parents(run, item); }

  u32 root_of(u32 run) const {
    if (run == marked_root) return run;
    u32 parent = peek(parent_of(run));
    while (parent != run && parent != marked_root) {
      const u32 next = peek(parent_of(parent));
      if (next != parent) poke(parent_of(run), static_cast<int>(next));
      run = parent;
      parent = next;
    }
    return parent;
  }

  /// Gives the run that stops being a root, or else `marked_root`.
  u32 unite(u32 run, u32 other) const {
    u32 first = root_of(run);
    u32 second = root_of(other);
    while (first != second) {
      // Adding 1 puts `marked_root` before all runs.
      const u32 later = greater(first + 1, second + 1) - 1;
      first = lesser(first + 1, second + 1) - 1;
      const u32 seen = swap_if(parent_of(later), static_cast<int>(later), static_cast<int>(first));
      if (seen == later) return later;
      second = root_of(seen);
    }
    return marked_root;
  }
};

struct Forest {
  /// A column per word, and a row per LinkBit.
  Plane<u32> bits;
  RunTable parents;
  int width;
  int height;

  /// 34 bits, from the pixel before the one that lies `offset` after a word's first. Outside the image they are zeros.
  u64 bits_around(int from_word, int offset, LinkBit row, int item) const {
    const u32* words = &at(0, row, item);
    const auto word = [&](int k) -> u64 {
      const u32 index = from_word + ((offset - 1) >> 5) + k;
      const u32 last = bits.width - 1;
      // With no branch, all of a thread's loads are under way at once.
      return words[lesser(index, last)] & (index <= last ? ~0U : 0);
    };
    const int shift = (offset - 1) & 31;
    return (word(0) | word(1) << 32) >> shift | word(2) << 33 << (31 - shift);
  }

  /// Leaves out the links to the left that have lost their member, and starts the runs.
  void put_members(int word, u32 members, u32 left, int item) const {
    left &= members & (members << 1 | 1);
    at(word, member_bit, item) = members;
    at(word, left_bit, item) = left;
    at(word, start_bit, item) = members & (~left | 1);
  }

  u32& at(u32 word, int row, int item) const { return (&bits(0, row, item))[word]; }
  Trees trees(int item) const { return {parents, item}; }
  u32 run_at(u32 pixel, int item) const { return run_of(pixel, at(pixel >> 5, start_bit, item)); }

  /// The pixels that begin a row, among a word's and the one after them.
  u64 row_starts(int word) const {
    const auto column = static_cast<int>(32U * word % width);
    u64 bits = 0;
    for (int bit = column == 0 ? 0 : width - column; bit <= 32; bit += width) bits |= u64{1} << bit;
    return bits;
  }

  /// The runs inside a tile keep their parents.
  void unite(u32 run, u32 other, int item) const {
    const u32 former = trees(item).unite(peek(parents(run, item)), peek(parents(other, item)));
    if (former != marked_root) add_to(at(former >> 5, root_bit, item), -(1U << (former & 31)));
  }

  /// Hangs a word's tile roots on their roots, once the unions are done. A run's root is then its parent's parent.
  void flatten(int word, int item) const {
    for (u32 runs = at(word, tile_root_bit, item) & ~at(word, root_bit, item); runs != 0; runs &= runs - 1) {
      int& own = parents(32U * word + lowest_bit(runs), item);
      // Each step is made known, so that long paths shrink as they are climbed.
      for (u32 node = peek(own); node != marked_root;) {
        const u32 next = peek_afresh(parents(node, item));
        if (next == node) break;
        poke(own, static_cast<int>(node = next));
      }
    }
  }

  /// These need a flat forest.
  u32 root_above(u32 parent, int item) const { return parent == marked_root ? parent : parents(parent, item); }

  /// Calls `visit(bits, roots)` as `in_fews` would, with the root of each `run_for(bit)`.
  template <class Run, class Visit>
  void find_roots(u32 set, int item, const Run& run_for, const Visit& visit) const {
    in_fews(set, [&](const int* some) {
      u32 nodes[chains_in_flight];
      UNROLLED(j, chains_in_flight) nodes[j] = parents(run_for(some[j]), item);
      UNROLLED(j, chains_in_flight) nodes[j] = root_above(nodes[j], item);
      visit(some, nodes);
    });
  }
};

/// From 32 bytes, a word for each of their bits.
inline Group<u32, 8> bit_planes(Group<u64, 4> bytes) {
  Group<u32, 8> planes;
#ifdef __SSE2__
  UNROLLED(bit, 8) {
    const auto half = [&](int k) -> u32 {
      return _mm_movemask_epi8(_mm_slli_epi16(_mm_load_si128(reinterpret_cast<const __m128i*>(&bytes) + k), 7 - bit));
    };
    planes.at[bit] = half(0) | half(1) << 16;
  }
#else
  const auto swap_blocks = [](u64 bits, int shift, u64 lower) {
    const u64 differing = (bits ^ bits >> shift) & lower;
    return bits ^ differing ^ differing << shift;
  };
  // Each 8 by 8 bits are transposed, and then the bytes.
  for (u64& eight : bytes.at)
    eight = swap_blocks(swap_blocks(swap_blocks(eight, 7, 0x00aa00aa00aa00aa), 14, 0x0000cccc0000cccc), 28, 0xf0f0f0f0);
  UNROLLED(bit, 8) {
    planes.at[bit] = 0;
    UNROLLED(k, 4) planes.at[bit] |= static_cast<u32>(bytes.at[k] >> 8 * bit & 255) << 8 * k;
  }
#endif
  return planes;
}

/// The image is a planar temporary, and so has no gaps.
inline Group<u64, 4> bytes_of_word(const Plane<u8>& image, int word, int item) {
  const i64 remaining = i64{image.width} * image.height - 32LL * word;
  const u8* from = &image(0, 0, item) + 32LL * word;
  if (remaining >= 32) return load_unaligned<4>(from);
  Group<u64, 4> bytes{};
  UNROLLED(k, 4) {
    UNROLLED(byte, 8) {
      if (8 * k + byte < remaining) bytes.at[k] |= u64{from[8 * k + byte]} << 8 * byte;
    }
  }
  return bytes;
}

struct PackLinks {
  Plane<u8> links;
  Forest forest;
  bool has_spare;

  void operator()(int word, int /*y*/, int item) const {
    const Group<u32, 8> bits = bit_planes(bytes_of_word(links, word, item));
    const u64 row_starts = forest.row_starts(word);
    if (has_spare) forest.at(word, spare_bit, item) = bits.at[link_bits];
    forest.put_members(word, bits.at[member_bit], bits.at[left_bit] & ~static_cast<u32>(row_starts), item);
    forest.at(word, marked_bit, item) = bits.at[marked_bit];
    forest.at(word, up_bit, item) = bits.at[up_bit];
    forest.at(word, up_left_bit, item) = bits.at[up_left_bit] & ~static_cast<u32>(row_starts);
    forest.at(word, up_right_bit, item) = bits.at[up_right_bit] & ~static_cast<u32>(row_starts >> 1);
  }
};

}  // namespace onepass::algorithms
