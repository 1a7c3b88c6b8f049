// The components that have a marked pixel: hysteresis and flood fill.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/components.hpp"
#endif

namespace onepass::algorithms {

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

/// Spreads the marks over their components.
struct SpreadMarks {
  Forest forest;
  bool has_settled;

  void operator()(int word, int /*y*/, int item) const {
    u32 marks = 0;
    int run = 32 * word;
    for (u32 starts = forest.at(word, start_bit, item); starts != 0; starts &= starts - 1)
      marks |= forest.trees(item).root_of(run++) == marked_root ? first_run(starts) : 0;
    forest.at(word, marked_bit, item) =
        (marks & forest.at(word, member_bit, item)) | (has_settled ? forest.at(word, settled_bit, item) : 0);
  }
};

struct PaintMarks {
  Forest forest;
  Plane<u8> mask;

  void operator()(int group, int y, int item) const {
    const u32 bits = forest.bits_from(y * forest.width + 16 * group, marked_bit, item);
    Bytes16 bytes{};
    // The product puts each of four bits in a byte of its own.
    UNROLLED(k, 4) bytes.word[k] = ((bits >> 4 * k & 15) * 0x00204081 & 0x01010101) * 255;
    store_group(mask, 16 * group, y, item, bytes);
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
  machine.each(words, 1, SpreadMarks{forest, settles});
  machine.each(groups_of(16, forest.width), forest.height, PaintMarks{forest, machine.template output<u8>(0)});
}
#endif

}  // namespace onepass::algorithms
