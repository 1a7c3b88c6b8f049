// Connected components. The input says which neighbours each pixel is linked to, so one algorithm serves labels,
// hysteresis, flood fill and the watershed. Teams first unite the runs within their tiles, and then the tiles are
// joined.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/forest.hpp"
#include "algorithms/prefix_counts.hpp"
#endif

namespace onepass::algorithms {

// Words are laid out in rows of about the image's width, and tiles are cut from those.
constexpr int tile_columns = 8;
constexpr int tile_rows = team_size / tile_columns;
inline int row_words(const Forest& forest) { return greater(forest.width / 32, 1); }

/// A word's links that still need a union, for each kind from `left_bit` on.
struct PendingLinks {
  static constexpr int kinds = link_bits - left_bit;
  u32 bits[kinds];

  /// Calls `visit(kind, bit, pixels back)`. One loop for all kinds keeps a warp together.
  template <class Visit>
  void drain(int width, const Visit& visit) {
    while (true) {
      int found = -1;
      int bit = 0;
      UNROLLED(kind, kinds) {
        if (found >= 0 || bits[kind] == 0) continue;
        found = kind;
        bit = lowest_bit(bits[kind]);
        bits[kind] &= bits[kind] - 1;
      }
      if (found < 0) return;
      visit(found, bit, found == 0 ? 1 : found == 1 ? width : found == 2 ? width + 1 : width - 1);
    }
  }
};

/// Leaves out a link where others join the same pixels: earlier ones, or for a diagonal any that is straight.
inline PendingLinks needed_links(const Forest& forest, int word, int item, bool tops_tile) {
  // Each of these starts one pixel to the left.
  const u64 members = forest.bits_around(word, 0, member_bit, item);
  const u64 lefts = forest.bits_around(word, 0, left_bit, item);
  const u64 ups = forest.bits_around(word, 0, up_bit, item);
  const u64 members_above = forest.bits_around(word, -forest.width, member_bit, item);
  const u64 lefts_above = forest.bits_around(word, -forest.width, left_bit, item);
  const u32 before = members >> 1 & members_above;
  const u32 after = members >> 1 & members_above >> 2;
  const u32 left = lefts >> 1 & members;
  const u32 up = (members & ups & members_above) >> 1;
  const u32 by_left = left & ups & before;
  const u32 by_right = (lefts & ups) >> 2;
  const u32 by_up = up & lefts_above >> 1;
  // Of a closed square's two links at a word's first pixel, keep the one that is likelier to stay in the tile.
  const u32 squares = by_left & by_up;
  const u32 keeps_up = tops_tile ? 0 : 1;
  return {{left & 1 & ~(squares & keeps_up), up & ~(squares & ~keeps_up),
           forest.at(word, up_left_bit, item) & before & ~by_left & ~by_up,
           forest.at(word, up_right_bit, item) & after & ~by_right & ~(up & static_cast<u32>(lefts_above >> 2))}};
}

struct UniteInTiles {
  static constexpr int phases = 3;
  struct Shared {
    int parents[32 * team_size];
    u32 starts[team_size];
  };
  Forest forest;

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const int pitch = row_words(forest);
    const int across = groups_of(tile_columns, pitch);
    const int corner = team / across * tile_rows * pitch + team % across * tile_columns;
    const auto word_of = [&](u32 other) -> int { return corner + other / tile_columns * pitch + other % tile_columns; };
    const int word = word_of(member);
    if (team % across * tile_columns + member % tile_columns >= pitch || word >= forest.bits.width) return;
    const Trees<team_size> trees{shared.parents};
    if (phase == 0) {
      const u32 marks = forest.at(word, marked_bit, item);
      u32 starts = shared.starts[member] = forest.at(word, start_bit, item);
      for (int run = 32 * member; starts != 0; starts &= starts - 1, ++run)
        trees.parent_of(run) = (first_run(starts) & marks) != 0 ? static_cast<int>(marked_root) : run;
    } else if (phase == 1) {
      unite(member, word, item, shared);
    } else {
      u32 roots = 0;
      for (int k = 0, runs = bit_count(shared.starts[member]); k < runs; ++k) {
        const u32 root = trees.root_of(32 * member + k);
        if (root == 32U * member + k) roots |= 1U << k;
        forest.trees(item).parent_of(32U * word + k) =
            static_cast<int>(root == marked_root ? root : 32U * word_of(root >> 5) + (root & 31));
      }
      forest.at(word, root_bit, item) = roots;
      forest.root_counts(word, item) = bit_count(roots);
    }
  }

  void unite(int member, int word, int item, Shared& shared) const {
    PendingLinks deferred{};
    needed_links(forest, word, item, member < tile_columns).drain(forest.width, [&](int kind, int bit, int back) {
      const int beside = member % tile_columns + ((bit - back) >> 5);
      const int column = beside < 0 ? beside + row_words(forest) : beside;
      const int other = (member & -tile_columns) - (beside < 0 ? tile_columns : 0) + column;
      if (column >= 0 && column < tile_columns && other >= 0) {
        Trees<team_size>{shared.parents}.unite(run_of(32 * member + bit, shared.starts[member]),
                                               run_of(32 * other + ((bit - back) & 31), shared.starts[other]));
      } else {
        UNROLLED(each, PendingLinks::kinds) deferred.bits[each] |= each == kind ? 1U << bit : 0;
      }
    });
    UNROLLED(kind, PendingLinks::kinds) forest.at(word, deferred_bit + kind, item) = deferred.bits[kind];
  }
};

/// A tile's top row has the most to do, so each of its words is shared out.
struct UniteTiles {
  static constexpr int shares = 16;
  static constexpr int turns = shares + tile_rows - 1;
  Forest forest;

  void operator()(int column, int y, int item) const {
    const int turn = y % turns;
    const int word = (y / turns * tile_rows + (turn < shares ? 0 : turn - shares + 1)) * row_words(forest) + column;
    if (word >= forest.bits.width) return;
    const u32 share = turn < shares ? bits_below(32 / shares) << 32 / shares * turn : ~0U;
    PendingLinks pending{};
    UNROLLED(kind, PendingLinks::kinds) pending.bits[kind] = forest.at(word, deferred_bit + kind, item) & share;
    pending.drain(forest.width, [&](int /*kind*/, int bit, int back) {
      forest.unite(forest.run_at(32U * word + bit, item), forest.run_at(32U * word + bit - back, item), item);
    });
  }
};

/// Gives four pixels their labels, once `root_counts` has the sums before each word. Or, given `names`, their root's.
struct PaintComponents {
  Forest forest;
  Plane<int> names;
  Plane<int> image;

  void operator()(int group, int y, int item) const {
    const u32 first = static_cast<u32>(y) * forest.width + 4 * group;
    const u32 members = forest.bits_from(first, member_bit, item) & bits_below(lesser(forest.width - 4 * group, 4));
    const u32 starts = forest.bits_from(first, start_bit, item) | 1;
    Bytes16 values{};
    u32 value = 0;
    UNROLLED(k, 4) {
      if ((members >> k & 1) == 0) continue;
      if ((starts >> k & 1) != 0) value = name_of(forest.root_at(first + k, item), item);
      values.word[k] = value;
    }
    store_group(image, 4 * group, y, item, values);
  }

  u32 name_of(u32 root, int item) const {
    if (names.width != 0) return names(static_cast<int>(root), item);
    return static_cast<u32>(forest.root_count_at(root, item)) +
           bit_count(forest.at(root >> 5, root_bit, item) & bits_below(static_cast<int>(root & 31))) + 1;
  }
};

#ifndef __CUDACC_RTC__
/// From the links in input 0, with no runs united yet.
template <class Machine>
Forest plant_forest(Machine& machine) {
  const auto links = machine.template input<u8>(0);
  constexpr int block = Forest::Whole::block;
  const auto words = static_cast<int>((i64{links.width} * links.height + 31) / 32);
  const Forest forest{machine.template scratch<u32>(words, forest_rows), machine.template scratch<int>(words),
                      machine.template scratch<int>(block, groups_of(block / 32, words)), links.width, links.height};
  machine.each(words, 1, PackLinks{links, forest});
  return forest;
}

template <class Machine>
void unite_runs(Machine& machine, const Forest& forest) {
  const int pitch = row_words(forest);
  const int tiles_down = groups_of(tile_rows * pitch, forest.bits.width);
  machine.each_team(groups_of(tile_columns, pitch) * tiles_down, UniteInTiles{forest});
  machine.each(pitch, tiles_down * UniteTiles::turns, UniteTiles{forest});
}

template <class Machine>
Forest grow_forest(Machine& machine) {
  const Forest forest = plant_forest(machine);
  unite_runs(machine, forest);
  return forest;
}

/// With labels, if there are no `names`.
template <class Machine>
void paint_components(Machine& machine, const Forest& forest, const Plane<int>& names = {}) {
  if (names.width == 0) sum_before(machine, forest.root_counts, ~0U);
  machine.each(groups_of(4, forest.width), forest.height,
               PaintComponents{forest, names, machine.template output<int>(0)});
}

template <class Machine>
void label_components(Machine& machine) {
  paint_components(machine, grow_forest(machine));
}
#endif

}  // namespace onepass::algorithms
