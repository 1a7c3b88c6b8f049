// Copies pixels from anywhere in an array to a run.
#pragma once

#include "cpu/pixels.hpp"

namespace onepass::cpu {

/// One coordinate for each lane, or one for all.
struct Coordinates {
  const i32* values;
  bool wide;
  i64 operator[](int lane) const { return values[wide ? lane : 0]; }
};

struct Places {
  Coordinates x;
  Coordinates y;
  Coordinates item;

  bool in_one_row() const { return x.wide && !y.wide && !item.wide; }
};

/// For the lanes from `first` to `last`. `followed` says that another pixel lies after each one that is read.
using Gather = void (*)(std::byte* run, const std::byte* base, const Strides& strides, const Places& at, int first,
                        int last, bool followed);
Gather find_gather(int pixel_bytes);

}  // namespace onepass::cpu
