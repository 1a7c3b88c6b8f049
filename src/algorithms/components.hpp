// Connected components, by union-find over runs of pixels.
//
// The input says which neighbours each pixel is linked to, so one algorithm serves labels, hysteresis, flood fill and
// the watershed. Pixels are counted in raster order and handled 32 to a word. A root is the first run of its component,
// whatever the order of the unions, which makes the result deterministic. Paths are halved as they are followed, so the
// time hardly depends on a component's shape.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

/// The bits of the input. A link joins two members; those that leave the image are ignored.
enum LinkBit { member_bit, marked_bit, left_bit, up_bit, up_left_bit, up_right_bit, link_bits };

/// The root of every component that has a marked pixel.
constexpr int marked_root = -1;

struct alignas(16) Word {
  u32 members;
  /// The first pixel of each run. No run crosses into the next word.
  u32 starts;
  u32 left;
  u32 up;
  u32 up_left;
  u32 up_right;
  /// A bit per run, not per pixel.
  u32 roots;
  /// The pixels that are connected to a marked one.
  u32 reached;
};

/// The pixels from the lowest bit of `starts` up to the next one.
inline u32 first_run(u32 starts) {
  const u32 rest = starts & (starts - 1);
  return (rest & -rest) - (starts & -starts);
}

/// Run k of word w is node 32 w + k.
struct Forest {
  Plane<Word> words;
  Plane<int> parents;
  int width;
  int height;

  /// 32 bits from any pixel on, and zeros outside the image.
  template <u32 Word::*field>
  u32 bits_from(int pixel, int item) const {
    const auto word = [&](int index) -> u64 { return words.contains(index, 0) ? words(index, item).*field : 0; };
    return static_cast<u32>((word(pixel >> 5) | word((pixel >> 5) + 1) << 32) >> (pixel & 31));
  }

  int run_at(int pixel, int item) const {
    return (pixel & ~31) + bit_count(words(pixel >> 5, item).starts << (~pixel & 31)) - 1;
  }

  int root_of(int run, int item) const {
    int parent = peek(parents(run, item));
    while (parent != run && parent != marked_root) {
      const int next = peek(parents(parent, item));
      if (next != parent) poke(parents(run, item), next);
      run = parent;
      parent = next;
    }
    return parent;
  }

  void unite(int run, int other, int item) const {
    int first = root_of(run, item);
    int second = root_of(other, item);
    while (first != second) {
      const int later = greater(first, second);
      first = lesser(first, second);
      const int seen = swap_if(parents(later, item), later, first);
      if (seen == later) return;
      second = seen == marked_root ? seen : root_of(seen, item);
    }
  }
};

struct PlantForest {
  Plane<u8> links;
  Forest forest;

  void operator()(int index, int /*y*/, int item) const {
    const int width = forest.width;
    const int first = 32 * index;
    const int column = first % width;
    u32 bits[link_bits] = {};
    UNROLLED(half, 2) {
      const Bytes16 bytes = sixteen_from(first + 16 * half, item);
      UNROLLED(bit, link_bits) {
        // The product gathers one bit of each byte in the top byte.
        UNROLLED(k, 4) bits[bit] |= ((bytes.word[k] >> bit & 0x01010101) * 0x01020408 >> 24) << (16 * half + 4 * k);
      }
    }
    u64 row_starts = 0;
    for (int bit = column == 0 ? 0 : width - column; bit <= 32; bit += width) row_starts |= u64{1} << bit;
    const u32 has_left = ~static_cast<u32>(row_starts);
    const u32 has_right = ~static_cast<u32>(row_starts >> 1);
    const u32 has_up = first >= width ? ~0U : width - first >= 32 ? 0 : ~bits_below(width - first);
    const u32 left = bits[left_bit] & has_left;
    u32 starts = bits[member_bit] & (~left | 1);
    forest.words(index, item) = {bits[member_bit],
                                 starts,
                                 left,
                                 bits[up_bit] & has_up,
                                 bits[up_left_bit] & has_up & has_left,
                                 bits[up_right_bit] & has_up & has_right,
                                 0,
                                 0};
    for (int run = first; starts != 0; starts &= starts - 1, ++run)
      forest.parents(run, item) = (first_run(starts) & bits[marked_bit]) != 0 ? marked_root : run;
  }

  /// The links are a temporary, and so have no gaps between their rows.
  Bytes16 sixteen_from(int pixel, int item) const {
    const int remaining = forest.width * forest.height - pixel;
    const u8* from = &links(0, item) + pixel;
    if (remaining >= 16 && holds_bytes16(from)) return *reinterpret_cast<const Bytes16*>(from);
    Bytes16 bytes{};
    UNROLLED(k, 16) bytes.word[k / 4] |= (k < remaining ? u32{from[k]} : 0) << k % 4 * 8;
    return bytes;
  }
};

struct UniteRuns {
  Forest forest;

  void operator()(int index, int /*y*/, int item) const {
    const Word word = forest.words(index, item);
    if (word.members == 0) return;
    const int first = 32 * index;
    const int above = first - forest.width;
    // A link is skipped where others, which are never skipped on its account, join the same pixels.
    const u32 round_left = word.left & forest.bits_from<&Word::up>(first - 1, item);
    const u32 round_right =
        forest.bits_from<&Word::left>(first + 1, item) & forest.bits_from<&Word::up>(first + 1, item);
    const u32 left_above = forest.bits_from<&Word::left>(above, item);
    const u32 right_above = forest.bits_from<&Word::left>(above + 1, item);
    u32 pending[] = {word.up & ~(round_left & left_above), word.up_left & ~round_left & ~(word.up & left_above),
                     word.up_right & ~round_right & ~(word.up & right_above), word.left & 1};
    // One loop for all kinds of link keeps a warp together.
    while (true) {
      int bit = -1;
      int other = 0;
      UNROLLED(kind, 4) {
        if (bit >= 0 || pending[kind] == 0) continue;
        bit = lowest_bit(pending[kind]);
        pending[kind] &= pending[kind] - 1;
        other = bit + (kind == 0 ? above : kind == 1 ? above - 1 : kind == 2 ? above + 1 : first - 1);
      }
      if (bit < 0) return;
      forest.unite(forest.run_at(first + bit, item), forest.run_at(other, item), item);
    }
  }
};

/// Points every run at its root. Each writes only its own parent, so that none is overwritten with an older one.
struct FindRoots {
  Forest forest;
  Plane<int> root_counts;

  void operator()(int index, int /*y*/, int item) const {
    Word& word = forest.words(index, item);
    u32 roots = 0;
    for (int k = 0, runs = bit_count(word.starts); k < runs; ++k) {
      int& own = forest.parents(32 * index + k, item);
      int parent = peek(own);
      if (parent == 32 * index + k) roots |= 1U << k;
      for (int next = 0; (next = peek(forest.parents(parent, item))) != parent;) poke(own, parent = next);
    }
    word.roots = roots;
    root_counts(index, item) = bit_count(roots);
  }
};

/// Puts each run's label in place of its parent.
struct NumberRuns {
  Forest forest;
  Plane<int> roots_before;

  void operator()(int index, int /*y*/, int item) const {
    for (int k = 0, runs = bit_count(forest.words(index, item).starts); k < runs; ++k) {
      int& root = forest.parents(32 * index + k, item);
      root = roots_before(root >> 5, item) + bit_count(forest.words(root >> 5, item).roots & bits_below(root & 31)) + 1;
    }
  }
};

/// Gives four pixels what their runs have in place of a parent.
struct PaintRuns {
  Forest forest;
  Plane<int> image;

  void operator()(int group, int y, int item) const {
    const int x = 4 * group;
    Bytes16 values{};
    UNROLLED(k, 4) {
      const int pixel = y * forest.width + lesser(x + k, forest.width - 1);
      const bool member = (forest.words(pixel >> 5, item).members >> (pixel & 31) & 1) != 0;
      values.word[k] = member ? forest.parents(forest.run_at(pixel, item), item) : 0;
    }
    store_group(image, x, y, item, values);
  }
};

struct FindReached {
  Forest forest;

  void operator()(int index, int /*y*/, int item) const {
    Word& word = forest.words(index, item);
    u32 reached = 0;
    int run = 32 * index;
    for (u32 starts = word.starts; starts != 0; starts &= starts - 1)
      reached |= forest.root_of(run++, item) == marked_root ? first_run(starts) : 0;
    word.reached = reached & word.members;
  }
};

struct PaintReached {
  Forest forest;
  Plane<u8> mask;

  void operator()(int group, int y, int item) const {
    const u32 bits = forest.bits_from<&Word::reached>(y * forest.width + 16 * group, item);
    Bytes16 bytes{};
    // The product puts each of four bits in a byte of its own.
    UNROLLED(k, 4) bytes.word[k] = ((bits >> 4 * k & 15) * 0x00204081 & 0x01010101) * 255;
    store_group(mask, 16 * group, y, item, bytes);
  }
};

#ifndef __CUDACC_RTC__
/// From the links in input 0.
template <class Machine>
Forest grow_forest(Machine& machine) {
  const auto links = machine.template input<u8>(0);
  const int words = groups_of(32, links.width * links.height);
  const Forest forest{machine.template scratch<Word>(words), machine.template scratch<int>(32 * words), links.width,
                      links.height};
  machine.each(words, 1, PlantForest{links, forest});
  machine.each(words, 1, UniteRuns{forest});
  return forest;
}

template <class Machine>
void paint_labels(Machine& machine, const Forest& forest) {
  const auto roots = machine.template scratch<int>(forest.words.width);
  machine.each(roots.width, 1, FindRoots{forest, roots});
  sum_before(machine, roots);
  machine.each(roots.width, 1, NumberRuns{forest, roots});
  machine.each(groups_of(4, forest.width), forest.height, PaintRuns{forest, machine.template output<int>(0)});
}

template <class Machine>
void label_components(Machine& machine) {
  paint_labels(machine, grow_forest(machine));
}

template <class Machine>
void mask_marked_components(Machine& machine) {
  const Forest forest = grow_forest(machine);
  machine.each(forest.words.width, 1, FindReached{forest});
  machine.each(groups_of(16, forest.width), forest.height, PaintReached{forest, machine.template output<u8>(0)});
}
#endif

}  // namespace onepass::algorithms
