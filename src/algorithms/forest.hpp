// Union-find over runs of pixels, which are counted in raster order and handled 32 to a word.
//
// A root is the first run of its component, whatever the order of the unions, which makes results deterministic. Paths
// are halved as they are followed, so the time hardly depends on a component's shape.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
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
  /// A bit per run, not per pixel.
  root_bit,
  /// Marked pixels that have left the forest.
  settled_bit,
  /// A row for each kind of link, from `left_bit` on, with those that leave their tile.
  deferred_bit,
  forest_rows = deferred_bit + link_bits - left_bit
};

/// The root of every component that has a marked pixel.
constexpr u32 marked_root = ~0U;

/// The pixels from the lowest bit of `starts` up to the next one.
inline u32 first_run(u32 starts) {
  const u32 rest = starts & (starts - 1);
  return (rest & -rest) - (starts & -starts);
}

/// Run k of word w is node 32 w + k. The pixel must be a member.
inline u32 run_of(u32 pixel, u32 starts) { return (pixel & ~31U) + bit_count(starts << (~pixel & 31)) - 1; }

/// The parents of `side_by_side` words are interleaved, since neighbouring threads work on neighbouring words.
template <int side_by_side>
struct Trees {
  static constexpr u32 block = 32 * side_by_side;
  int* parents;

  int& parent_of(u32 run) const {
    return parents[(run & -block) + (run & 31) * side_by_side + (run & (block - 1)) / 32];
  }

  u32 root_of(u32 run) const {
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
      const auto swap = side_by_side == team_size ? swap_in_team_if : swap_if;
      const u32 seen = swap(parent_of(later), static_cast<int>(later), static_cast<int>(first));
      if (seen == later) return later;
      second = seen == marked_root ? seen : root_of(seen);
    }
    return marked_root;
  }
};

struct Forest {
  using Whole = Trees<8>;
  /// A column per word, and a row per LinkBit.
  Plane<u32> bits;
  Plane<int> root_counts;
  Plane<int> parents;
  int width;
  int height;

  /// 32 bits from any pixel on, and zeros outside the image.
  u32 bits_from(u32 pixel, LinkBit row, int item) const {
    const auto word = [&](u32 index) -> u64 { return index < static_cast<u32>(bits.width) ? at(index, row, item) : 0; };
    return static_cast<u32>((word(pixel >> 5) | word((pixel >> 5) + 1) << 32) >> (pixel & 31));
  }

  /// Likewise 34 bits, from the pixel before the one that lies `offset` after a word's first.
  u64 bits_around(int from_word, int offset, LinkBit row, int item) const {
    const u32* words = &at(0, row, item);
    const auto word = [&](int k) -> u64 {
      const int index = from_word + ((offset - 1) >> 5) + k;
      return bits.contains(index, 0) ? words[index] : 0;
    };
    const int shift = (offset - 1) & 31;
    return (word(0) | word(1) << 32) >> shift | (shift == 31 ? word(2) << 33 : 0);
  }

  /// Leaves out the links to the left that have lost their member, and starts the runs.
  void put_members(int word, u32 members, u32 left, int item) const {
    left &= members & (members << 1 | 1);
    at(word, member_bit, item) = members;
    at(word, left_bit, item) = left;
    at(word, start_bit, item) = members & (~left | 1);
  }

  u32& at(u32 word, int row, int item) const { return (&bits(0, row, item))[word]; }
  Whole trees(int item) const { return {&parents(0, item)}; }
  u32 run_at(u32 pixel, int item) const { return run_of(pixel, at(pixel >> 5, start_bit, item)); }
  u32 root_at(u32 pixel, int item) const { return trees(item).root_of(run_at(pixel, item)); }

  int& root_count_at(u32 run, int item) const { return root_counts(static_cast<int>(run >> 5), item); }

  void unite(u32 run, u32 other, int item) const {
    const u32 former = trees(item).unite(run, other);
    if (former == marked_root) return;
    add_to(at(former >> 5, root_bit, item), -(1U << (former & 31)));
    add_to(root_count_at(former, item), -1);
  }
};

struct PackLinks {
  Plane<u8> links;
  Forest forest;

  void operator()(int word, int /*y*/, int item) const {
    const int width = forest.width;
    const u32 first = 32U * word;
    u32 bits[link_bits] = {};
    UNROLLED(half, 2) {
      const Bytes16 bytes = sixteen_from(first + 16 * half, item);
      UNROLLED(bit, link_bits) {
        // The product gathers one bit of each byte in the top byte.
        UNROLLED(k, 4) bits[bit] |= ((bytes.word[k] >> bit & 0x01010101) * 0x01020408 >> 24) << (16 * half + 4 * k);
      }
    }
    const auto column = static_cast<int>(first % width);
    u64 row_starts = 0;
    for (int bit = column == 0 ? 0 : width - column; bit <= 32; bit += width) row_starts |= u64{1} << bit;
    forest.put_members(word, bits[member_bit], bits[left_bit] & ~static_cast<u32>(row_starts), item);
    forest.at(word, marked_bit, item) = bits[marked_bit];
    forest.at(word, up_bit, item) = bits[up_bit];
    forest.at(word, up_left_bit, item) = bits[up_left_bit] & ~static_cast<u32>(row_starts);
    forest.at(word, up_right_bit, item) = bits[up_right_bit] & ~static_cast<u32>(row_starts >> 1);
  }

  /// The links are a temporary, and so have no gaps between their rows.
  Bytes16 sixteen_from(u32 pixel, int item) const {
    const i64 remaining = i64{forest.width} * forest.height - pixel;
    const u8* from = &links(0, 0, item) + i64{pixel} * links.step;
    if (remaining >= 16 && links.step == 1 && holds_bytes16(from)) return *reinterpret_cast<const Bytes16*>(from);
    Bytes16 bytes{};
    UNROLLED(k, 16) {
      if (k < remaining) bytes.word[k / 4] |= u32{*from} << k % 4 * 8;
      from += links.step;
    }
    return bytes;
  }
};

}  // namespace onepass::algorithms
