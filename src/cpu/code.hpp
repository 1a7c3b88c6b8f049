// A program arranged for the strip interpreter: steps sorted by how often they run, and values assigned to rows that
// are reused, so that a strip's work stays in L1.
#pragma once

#include "cpu/rows.hpp"
#include "plan/plan.hpp"

namespace onepass::cpu {

inline constexpr int strip_lanes = 512;
/// A strip, the halos of the windows that follow, and the rest of the last block.
inline constexpr int max_lanes = strip_lanes + 3 * block_lanes;

/// All the channels that are loaded from one place.
struct Fetch {
  int buffer = 0;
  Format format;
  /// Reads the strip's own columns, without computing them.
  bool direct = false;
  std::array<ir::Id, max_parts> values{ir::none, ir::none, ir::none, ir::none, ir::none, ir::none, ir::none, ir::none};
  std::array<Convert, max_parts> decode{};
  Split split = nullptr;
};

struct Step {
  ir::Id id = ir::none;
  /// Null for the opcodes that the machine does itself.
  RowOp kernel = nullptr;
  std::array<ir::Id, 3> args{ir::none, ir::none, ir::none};
  int fetch = -1;
  ir::Id guard = ir::none;
};

struct Code {
  /// Each output becomes a full row of its own.
  Code(const ir::Program& source, const plan::Kernel& kernel);

  /// Whether a value has a lane per column, rather than one block.
  bool is_wide(ir::Id id) const { return (program[id].varies & ir::by_column) != 0; }

  ir::Program program;
  std::vector<Step> per_item;
  std::vector<Step> per_strip;
  std::vector<Step> per_row;
  std::vector<Fetch> fetches;
  std::vector<ir::Id> inputs;
  /// Last first, which is the order in which they move on.
  std::vector<ir::Id> delays;
  /// Where each value's row starts in the machine's memory.
  std::vector<std::size_t> offsets;
  std::size_t bytes = 0;
};

}  // namespace onepass::cpu
