// Connected components. The input says which neighbours each pixel is linked to, so one algorithm serves labels,
// hysteresis, flood fill and the watershed.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/prefix_counts.hpp"
#include "algorithms/tile_unions.hpp"
#endif

namespace onepass::algorithms {

/// Numbers some runs from 0, in raster order.
struct Ranks {
  /// A bit for each of them.
  Plane<u32> runs;
  /// How many come before a word, among the words of its team, and before that team.
  Plane<int> in_team;
  Plane<int> before_team;

  u32 before(u32 word, int item) const {
    return static_cast<u32>(in_team(static_cast<int>(word), item)) +
           before_team(static_cast<int>(word / team_size), item);
  }
  u32 operator()(u32 run, int item) const {
    return before(run >> 5, item) + bit_count((&runs(0, 0, item))[run >> 5] & bits_below(static_cast<int>(run & 31)));
  }
};

/// Also flattens the forest.
struct CountRoots {
  static constexpr int phases = 1;
  using Shared = TeamSum;
  Forest forest;
  Ranks ranks;

  void operator()(int /*phase*/, int member, int team, int item, Shared& shared) const {
    const int word = team * team_size + member;
    const int roots = word < forest.bits.width ? bit_count(forest.at(word, root_bit, item)) : 0;
    const auto before = static_cast<int>(shared.before(member, roots, [](u32 a, u32 b) { return a + b; }));
    if (member == team_size - 1) ranks.before_team(team, item) = before + roots;
    if (word >= forest.bits.width) return;
    ranks.in_team(word, item) = before;
    forest.flatten(word, item);
  }
};

/// Gives a root its label, or if there is a table, its rank's entry there.
struct Namer {
  Ranks ranks;
  Plane<int> table;

  int operator()(u32 root, int item) const {
    const u32 rank = ranks(root, item);
    return table.width != 0 ? table(static_cast<int>(rank), item) : static_cast<int>(rank + 1);
  }
};

/// For a CPU, whose thread paints a word in a few vectors.
struct PaintWords {
  Forest forest;
  Namer namer;
  Plane<int> image;

  void operator()(int word, int /*y*/, int item) const {
    const u32 members = forest.at(word, member_bit, item);
    u32 starts = forest.at(word, start_bit, item);
    // Each run paints over the rest of the word, which spares a loop over its length.
    int names[32];
    EACH_LANE(k, 32) names[k] = k;  // zeros would become a slow string instruction
    u32 last_parent = marked_root;
    int name = 0;
    for (u32 run = 32U * word; starts != 0; starts &= starts - 1, ++run) {
      const u32 parent = forest.parents(run, item);
      if (parent != last_parent) name = namer(forest.root_above(parent, item), item);
      last_parent = parent;
      const int first = lowest_bit(starts);
      EACH_LANE(k, 32) names[k] = k < first ? names[k] : name;
    }
    store_in_raster<32>(image, 32U * word, 1, item,
                        [&](int k) { return names[k] & -static_cast<int>(members >> k & 1); });
  }
};

/// For a GPU. Only a tile's roots look their names up, and then neighbouring members paint neighbouring pixels.
struct PaintTiles {
  static constexpr int phases = 3;
  static constexpr int columns = team_size / 32;
  struct Shared {
    /// Run k's is entry k + 1. The odd length spreads them over the banks.
    int names[team_size][33];
    Group<u32, 2> members_and_starts[team_size];
  };
  Tiles<columns> tiles;
  /// 2^32 / `tiles.pitch`, rounded up.
  u32 per_pitch;
  Namer namer;
  Plane<int> image;

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const int corner = tiles.corner_of(team);
    if (phase == 2) return paint(member, team, corner, item, shared);
    if (!tiles.has(team, member)) return;
    if (phase == 0) return name_tile_roots(member, tiles.word_of(corner, member), item, shared);
    name_others(member, corner, item, shared);
  }

  void name_tile_roots(int member, int word, int item, Shared& shared) const {
    const Forest& forest = tiles.forest;
    shared.members_and_starts[member] = {{forest.at(word, member_bit, item), forest.at(word, start_bit, item)}};
    int* names = shared.names[member] + 1;
    // A root's label needs no search.
    const u32 plain = namer.table.width == 0 ? forest.at(word, root_bit, item) : 0;
    const u32 others = forest.at(word, tile_root_bit, item) & ~plain;
    u32 label = namer.ranks.before(word, item);
    for (u32 rest = plain; rest != 0; rest &= rest - 1) names[lowest_bit(rest)] = static_cast<int>(++label);
    in_fews(others, [&](const int* some) {
      int own[chains_in_flight];
      UNROLLED(j, chains_in_flight) own[j] = namer(forest.parents(32U * word + some[j], item), item);
      UNROLLED(j, chains_in_flight) names[some[j]] = own[j];
    });
  }

  void name_others(int member, int corner, int item, Shared& shared) const {
    constexpr int together = 8;
    const Forest& forest = tiles.forest;
    const int word = tiles.word_of(corner, member);
    const int* parents = &forest.parents(32U * word, item);
    int* names = shared.names[member] + 1;
    u32 others = all_runs(shared.members_and_starts[member].at[1]) & ~forest.at(word, tile_root_bit, item);
    for (u32 k = 0; others != 0; k += together, others >>= together) {
      u32 runs[together];
      UNROLLED(j, together) runs[j] = (others >> j & 1) != 0 ? parents[(k + j) * forest.bits.width] - 32U * corner : 0;
      UNROLLED(j, together) {
        const auto row = static_cast<u32>(u64{runs[j] >> 5} * per_pitch >> 32);
        if ((others >> j & 1) != 0)
          names[k + j] = shared.names[(runs[j] >> 5) - row * (tiles.pitch - columns)][(runs[j] & 31) + 1];
      }
    }
  }

  void paint(int member, int team, int corner, int item, const Shared& shared) const {
    constexpr int together = 8;
    const int bit = member % 32;
    for (int row = 0; row < tiles.rows && tiles.has(team, row * columns + member / 32); row += together) {
      const u32 first = 32U * (corner + row * tiles.pitch) + member;
      store_in_raster<together>(image, first, 32 * tiles.pitch, item, [&](int k) {
        const int owner = (row + k) * columns + member / 32;
        const Group<u32, 2> bits = shared.members_and_starts[owner];
        return (bits.at[0] >> bit & 1) != 0 ? shared.names[owner][bit_count(bits.at[1] << (31 - bit))] : 0;
      });
    }
  }
};

#ifndef __CUDACC_RTC__
/// From the links in input 0, with no runs united yet.
template <class Machine>
Forest plant_forest(Machine& machine, bool has_spare = false) {
  const auto links = machine.template input<u8>(0);
  const auto words = static_cast<int>((i64{links.width} * links.height + 31) / 32);
  const Forest forest{machine.template scratch<u32>(words, forest_rows),
                      {machine.template scratch<int>(words, 32)},
                      links.width,
                      links.height};
  machine.each(words, 1, PackLinks{links, forest, has_spare});
  return forest;
}

/// Of the present roots, whose bits must stay in `row` for as long as the ranks are used.
template <class Machine>
Ranks rank_roots(Machine& machine, const Forest& forest, LinkBit row) {
  Plane<u32> runs = forest.bits;
  runs.data += row * runs.row_stride;
  const int teams = groups_of(team_size, runs.width);
  const Ranks ranks{runs, machine.template scratch<int>(runs.width), machine.template scratch<int>(teams)};
  machine.each_team(teams, CountRoots{forest, ranks});
  sum_before(machine, ranks.before_team, ~0U);
  return ranks;
}

template <class Machine>
void paint_components(Machine& machine, const TilesOn<Machine>& tiles, const Ranks& ranks,
                      const Plane<int>& table = {}) {
  const Namer namer{ranks, table};
  const auto image = machine.template output<int>(0);
  if constexpr (Machine::is_gpu) {
    machine.each_team(tiles.leaving.height, PaintTiles{tiles, ~0U / tiles.pitch + 1, namer, image});
  } else {
    machine.each(tiles.forest.bits.width, 1, PaintWords{tiles.forest, namer, image});
  }
}

template <class Machine>
void label_components(Machine& machine) {
  const Forest forest = plant_forest(machine);
  const auto tiles = unite_runs(machine, forest);
  paint_components(machine, tiles, rank_roots(machine, forest, root_bit));
}
#endif

}  // namespace onepass::algorithms
