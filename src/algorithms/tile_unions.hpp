// Unites a forest's linked runs: first within tiles, in memory that a team has to itself, and then across their edges.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/forest.hpp"
#endif

namespace onepass::algorithms {

/// A word's links that still need a union, by the pixel that they start from.
struct alignas(16) PendingLinks {
  /// Only the first pixel can have one.
  u32 left;
  u32 up;
  u32 up_left;
  u32 up_right;

  PendingLinks among(u32 pixels) const { return {left & pixels, up & pixels, up_left & pixels, up_right & pixels}; }
  PendingLinks without(const PendingLinks& some) const {
    return {left & ~some.left, up & ~some.up, up_left & ~some.up_left, up_right & ~some.up_right};
  }

  /// One link upwards for each run that has any.
  PendingLinks first_of_each(u32 starts) const {
    const u32 any = up | up_left | up_right;
    // Each start borrows from its run's first link, or else from the pixel before the next run.
    const u32 firsts = any & ~((any | starts >> 1 | 1U << 31) - starts);
    return {0, firsts & up & ~up_left, firsts & up_left, firsts & ~up & ~up_left};
  }

  /// Calls `visit(bit, pixels back)` for each pixel's leftmost link upwards.
  template <class Visit>
  void each_upward(int width, const Visit& visit) const {
    const u32 not_right = up | up_left;
    for (u32 bits = not_right | up_right; bits != 0; bits &= bits - 1) {
      const int bit = lowest_bit(bits);
      visit(bit, width - 1 + static_cast<int>((up_left >> bit & 1) + (not_right >> bit & 1)));
    }
  }

  u32 pixels() const { return left | up | up_left | up_right; }

  /// Removes one link, and calls `visit` likewise.
  template <class Visit>
  void take_one(int width, const Visit& visit) {
    const u32 pixel = pixels() & -pixels();
    const PendingLinks own = among(pixel);
    const u32 not_right = own.left | own.up_left | own.up;
    const PendingLinks one{own.left, own.up & ~(own.left | own.up_left), own.up_left & ~own.left, pixel & ~not_right};
    *this = without(one);
    visit(31 - leading_zeros(pixel), one.left != 0 ? 1 : width + (one.up_left != 0 ? 1 : 0) - (not_right == 0 ? 1 : 0));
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
  // The next word is not worth its loads.
  const u32 by_right = static_cast<u32>((lefts & ups) >> 1) >> 1;
  const u32 by_up = up & lefts_above >> 1;
  // Of a closed square's two links at a word's first pixel, keep the one that is likelier to stay in the tile.
  const u32 squares = by_left & by_up;
  const u32 keeps_up = tops_tile ? 0 : 1;
  return {left & 1 & ~(squares & keeps_up), up & ~(squares & ~keeps_up),
          forest.at(word, up_left_bit, item) & before & ~by_left & ~by_up,
          forest.at(word, up_right_bit, item) & after & ~by_right & ~(up & static_cast<u32>(lefts_above >> 2))};
}

/// Words are laid out in rows of about the image's width, and tiles of a word for each member are cut from those. In
/// an image that is narrower than a tile, the rows are a tile wide.
template <int words_across>
struct Tiles {
  static constexpr int columns = words_across;
  static constexpr int rows = 32;
  /// Links can leave from the top row and the two sides.
  static constexpr int edge_words = columns + 2 * rows;
  Forest forest;
  int pitch;
  int across;
  /// The links that leave, for each tile's edge words.
  Plane<PendingLinks> leaving;

  int corner_of(int tile) const { return tile / across * rows * pitch + tile % across * columns; }
  int word_of(int corner, u32 member) const { return corner + member / columns * pitch + member % columns; }
  bool has(int tile, int member) const {
    return tile % across * columns + member % columns < pitch && word_of(corner_of(tile), member) < forest.bits.width;
  }

  /// Negative for an inner one.
  static int edge_of(int member) {
    const int column = member % columns;
    if (member < columns) return member;
    return column == 0 || column == columns - 1 ? columns + member / columns * 2 + column % 2 : -1;
  }
  static int member_at(int edge) {
    return edge < columns ? edge : (edge - columns) / 2 * columns + edge % 2 * (columns - 1);
  }

  /// How far back the pixel above lies, where a tile's pixels are counted in a row.
  int local_width() const { return forest.width - 32 * (pitch - columns); }

  PendingLinks those_leaving(const PendingLinks& links, int member) const {
    const bool wide = pitch != columns;
    const int column = member % columns;
    // Counted in pixels from the word's first: where the pixel above begins to lie in the tile.
    const int shear = local_width() - 32 * columns;
    const int inside = !wide ? local_width() - 32 * member : member < columns ? 64 : shear - 32 * column;
    const u64 outside = (u64{1} << lesser(not_negative(inside + 1), 34)) - 1;
    const u32 past_right = wide && shear == 0 && column == columns - 1 ? 1U << 31 : 0;
    return {(wide ? column : member) == 0 ? links.left : 0, links.up & static_cast<u32>(outside >> 1),
            links.up_left & static_cast<u32>(outside), links.up_right & (static_cast<u32>(outside >> 2) | past_right)};
  }
};

/// Union-find over a tile's runs. Node 0 is the marked root, and each member's runs follow.
template <int members>
struct TileTrees {
  /// The odd number spreads the words over the banks.
  static constexpr int per_member = 33;
  int parents[per_member * members];
  u32 starts[members];

  static int first_of(int member) { return per_member * member + 1; }
  static int node_at(int member, int bit, u32 own_starts) {
    return per_member * member + bit_count(own_starts << (~bit & 31));
  }
  int node_at(int pixel) const { return node_at(pixel >> 5, pixel, starts[pixel >> 5]); }

  /// Gives the pixels of the marked runs.
  u32 plant(int member, u32 own_starts, u32 marks) {
    starts[member] = own_starts;
    if (member == 0) parents[0] = 0;
    int* own = &parents[first_of(member)];
    UNROLLED(part, 4) {
      if (8 * part >= bit_count(own_starts)) break;
      UNROLLED(k, 8) own[8 * part + k] = first_of(member) + 8 * part + k;
    }
    u32 marked = 0;
    for (; marks != 0 && own_starts != 0; own_starts &= own_starts - 1, ++own) {
      if ((first_run(own_starts) & marks) == 0) continue;
      *own = 0;
      marked |= first_run(own_starts);
    }
    return marked;
  }

  /// Rem's way: both paths are climbed at once, and the later is hung on the earlier as it goes.
  void unite(int node, int other) {
    for (node = peek_afresh(parents[node]), other = peek_afresh(parents[other]); node != other;) {
      const int later = greater(node, other);
      other = lesser(node, other);
      node = lower_in_team(parents[later], other);
      if (node == later) return;
    }
  }

  /// Hangs each of a member's runs on its root, and calls `visit(k, roots)` for a few at a time, from run k on. Those
  /// past the last are roots. All members must call it.
  template <class Visit>
  void flatten(int member, const Visit& visit) {
    int* own = &parents[first_of(member)];
    for (int k = 0, runs = bit_count(starts[member]); any_in_warp(k < runs); k += chains_in_flight) {
      int nodes[chains_in_flight];
      UNROLLED(j, chains_in_flight) nodes[j] = k < runs ? peek_afresh(own[k + j]) : 0;
      for (bool climbing = k < runs; any_in_warp(climbing);) {
        if (!climbing) continue;
        int next[chains_in_flight];
        UNROLLED(j, chains_in_flight) next[j] = peek_afresh(parents[nodes[j]]);
        UNROLLED(j, chains_in_flight) nodes[j] = peek_afresh(parents[next[j]]);
        climbing = false;
        UNROLLED(j, chains_in_flight) {
          poke(own[k + j], nodes[j]);
          climbing = climbing || nodes[j] != next[j];
        }
      }
      if (k < runs) visit(k, nodes);
    }
  }
};

template <int columns>
struct UniteInTiles {
  static constexpr int phases = 2;
  static constexpr int members = columns * Tiles<columns>::rows;
  using Shared = TileTrees<members>;
  Tiles<columns> tiles;

  void operator()(int phase, int member, int team, int item, Shared& trees) const {
    const int corner = tiles.corner_of(team);
    const int word = tiles.has(team, member) ? tiles.word_of(corner, member) : -1;
    if (phase == 0) return unite(member, team, word, item, trees);
    const Forest& forest = tiles.forest;
    u32 roots = 0;
    int* parents = &forest.parents(32U * not_negative(word), item);
    const u32 skipped = 32 * (tiles.pitch - columns);
    trees.flatten(member, [&](u32 first, const int* nodes) {
      UNROLLED(j, chains_in_flight) {
        const u32 k = first + j;
        const u32 node = nodes[j];
        const u32 owner = node / trees.per_member;
        const u32 run = 32U * corner + (node - 1 - owner) + owner / columns * skipped;
        roots |= (node == trees.first_of(member) + k ? 1U : 0) << k;
        parents[k * forest.bits.width] = static_cast<int>(node == 0 ? marked_root : run);
      }
    });
    if (word < 0) return;
    forest.at(word, root_bit, item) = forest.at(word, tile_root_bit, item) = roots & all_runs(trees.starts[member]);
  }

  void unite(int member, int team, int word, int item, Shared& trees) const {
    const Forest& forest = tiles.forest;
    const u32 present = word < 0 ? 0 : ~0U;
    word &= static_cast<int>(present);
    const u32 starts = forest.at(word, start_bit, item) & present;
    const u32 marks = forest.at(word, marked_bit, item);
    PendingLinks links{};
    // Only a CPU gains by waiting for `starts`.
    if (chains_in_flight > 1 || starts != 0) links = needed_links(forest, word, item, member < columns).among(present);
    if (const int edge = tiles.edge_of(member); edge >= 0)
      links = links.without(tiles.leaving(edge, team, item) = tiles.those_leaving(links, member));
    const u32 marked = trees.plant(member, starts, marks);
    const auto own_node = [&](int bit) { return trees.node_at(member, bit, starts); };
    await_earlier_members();

    // A run that is still alone needs no search. That takes care of most links.
    const PendingLinks firsts = links.first_of_each(starts).among(~marked);
    firsts.each_upward(tiles.local_width(), [&](int bit, int back) {
      const int other = trees.node_at(32 * member + bit - back);
      poke(trees.parents[own_node(bit)], chains_in_flight > 1 ? other : trees.parents[other]);
    });
    if (chains_in_flight > 1) {
      await_earlier_members();
      trees.flatten(member, [](int /*first*/, const int* /*roots*/) {});
      await_earlier_members();
    }
    for (links = links.without(firsts); any_in_warp(links.pixels() != 0);) {
      if (links.pixels() == 0) continue;
      links.take_one(tiles.local_width(),
                     [&](int bit, int back) { trees.unite(own_node(bit), trees.node_at(32 * member + bit - back)); });
    }
  }
};

/// A tile's top row has the most to do, so each of its words is shared out.
template <int columns, int shares>
struct UniteTiles {
  static constexpr int turns = shares * columns + 2 * Tiles<columns>::rows;
  Tiles<columns> tiles;

  void operator()(int turn, int tile, int item) const {
    const bool on_top = turn < shares * columns;
    const int edge = on_top ? turn / shares : turn - (shares - 1) * columns;
    const int member = tiles.member_at(edge);
    if (tiles.edge_of(member) != edge || !tiles.has(tile, member)) return;
    const u32 first = 32U * tiles.word_of(tiles.corner_of(tile), member);
    const u32 share = on_top ? ~0U >> (32 - 32 / shares) << 32 / shares * (turn % shares) : ~0U;
    const Forest& forest = tiles.forest;
    for (PendingLinks links = tiles.leaving(edge, tile, item).among(share); links.pixels() != 0;) {
      links.take_one(forest.width, [&](int bit, int back) {
        forest.unite(forest.run_at(first + bit, item), forest.run_at(first + bit - back, item), item);
      });
    }
  }
};

#ifndef __CUDACC_RTC__
/// A GPU's thread needs its share of shared memory, and a CPU's does better with long rows.
template <class Machine>
using TilesOn = Tiles<Machine::is_gpu ? team_size / 32 : 64>;

template <class Machine>
TilesOn<Machine> unite_runs(Machine& machine, const Forest& forest) {
  using Tiling = TilesOn<Machine>;
  constexpr int columns = Tiling::columns;
  const int pitch = greater(forest.width / 32, columns);
  const int across = groups_of(columns, pitch);
  const int count = across * groups_of(Tiling::rows * pitch, forest.bits.width);
  const Tiling tiles{forest, pitch, across, machine.template scratch<PendingLinks>(Tiling::edge_words, count)};
  machine.each_team(count, UniteInTiles<columns>{tiles});
  using Across = UniteTiles<columns, Machine::is_gpu ? 16 : 1>;
  machine.each_in_patches(64, Across::turns, count, Across{tiles});
  return tiles;
}
#endif

}  // namespace onepass::algorithms
