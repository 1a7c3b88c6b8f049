// The components that have a marked pixel: hysteresis and flood fill.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/components.hpp"
#endif

namespace onepass::algorithms {

/// Marked pixels that have left the forest.
constexpr LinkBit settled_bit = spare_bit;

/// Passes marks on by one pixel, where all 8 neighbours are linked. That takes a few operations for a whole word.
struct GrowMarks {
  Forest forest;
  LinkBit from;
  LinkBit to;
  /// Takes the pixels of `from` out of the forest. Their neighbours now stand for them.
  bool drops;

  void operator()(int word, int /*y*/, int item) const {
    u64 marks = 0;
    UNROLLED(k, 3) marks |= forest.bits_around(word, (k - 1) * forest.width, from, item);
    const u32 left = forest.at(word, left_bit, item);
    const u32 members = forest.at(word, member_bit, item) & ~(drops ? forest.at(word, from, item) : 0);
    // The diagonal links are missing just at the ends of rows.
    const u64 near =
        (marks & forest.at(word, up_left_bit, item)) | marks >> 1 | (marks >> 2 & forest.at(word, up_right_bit, item));
    forest.at(word, to, item) = members & near;
    if (drops) forest.put_members(word, members, left, item);
  }
};

struct FlattenTrees {
  Forest forest;
  void operator()(int word, int /*y*/, int item) const { forest.flatten(word, item); }
};

/// Spreads the marks over their components.
struct PaintMarks {
  Forest forest;
  bool has_settled;
  Plane<u8> mask;

  void operator()(int word, int /*y*/, int item) const {
    const u32 marks = marks_in(word, item) | (has_settled ? forest.at(word, settled_bit, item) : 0);
    const u32 first = 32U * word;
    const u32 x = mask.is_dense() ? 0 : first % mask.width;
    u8* pixels = mask.is_dense() ? &mask(0, 0, item) + first : &mask(x, first / mask.width, item);
    if (word + 1 == forest.bits.width || (!mask.is_dense() && x + 32 > static_cast<u32>(mask.width)))
      return store_in_raster<32>(mask, first, 1, item, [&](int k) -> u8 { return -(marks >> k & 1); });
    Group<u32, 8> bytes;
    // The product puts each of four bits in a byte of its own.
    EACH_LANE(k, 8) bytes.at[k] = ((marks >> 4 * k & 15) * 0x00204081 & 0x01010101) * 255;
    store_unaligned(pixels, bytes);
  }

  u32 marks_in(int word, int item) const {
    u32 starts = forest.at(word, start_bit, item);
    u32 runs = 0;
    const auto run_for = [&](int k) { return 32U * word + k; };
    forest.find_roots(all_runs(starts) & ~forest.at(word, root_bit, item), item, run_for,
                      [&](const int* some, const u32* roots) {
                        UNROLLED(j, chains_in_flight) runs |= roots[j] == marked_root ? 1U << some[j] : 0;
                      });
    u32 marks = 0;
    for (; runs != 0; runs >>= 1, starts &= starts - 1) marks |= (runs & 1) != 0 ? first_run(starts) : 0;
    return marks & forest.at(word, member_bit, item);
  }
};

#ifndef __CUDACC_RTC__
/// Its number says whether to settle the marks' surroundings first.
template <class Machine>
void mask_marked_components(Machine& machine) {
  const Forest forest = plant_forest(machine);
  const int words = forest.bits.width;
  const bool settles = machine.number(0) != 0;
  if (settles) {
    machine.each(words, 1, GrowMarks{forest, marked_bit, settled_bit, false});
    machine.each(words, 1, GrowMarks{forest, settled_bit, marked_bit, true});
  }
  unite_runs(machine, forest);
  machine.each(words, 1, FlattenTrees{forest});
  machine.each(words, 1, PaintMarks{forest, settles, machine.template output<u8>(0)});
}
#endif

}  // namespace onepass::algorithms
