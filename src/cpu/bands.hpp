// Starting a step costs more than a short row's work. So where it can, a window kernel lays a band of rows end to end,
// each with its halo, and runs each stage once over that. A delay is then its operand, one pitch back.
#pragma once

#include "plan/plan.hpp"

namespace onepass::cpu {

struct Compiled;

/// Whether a stage needs its position only to load the pixel there, with or without a folded border.
bool runs_in_bands(const ir::Program& program);

struct Bands {
  /// Nothing if the rows are better off one by one.
  static std::optional<Bands> choose(const Compiled& compiled, const device::Bindings& bindings);

  bool operator==(const Bands&) const = default;

  /// The lanes from one row to the next.
  int pitch;
  /// The rows that a band yields, and those that it reads besides.
  int rows;
  int halo_rows;
};

/// The pixels that one stage covers in a band.
struct Band {
  i32 x;
  i32 y;
  int width;
  int rows;
  int pitch;
};

/// Copies the lane `from` of each of a band's rows to its lane `to`.
void copy_column(void* values, int lane_bytes, const Band& band, i64 from, i64 to);

}  // namespace onepass::cpu
