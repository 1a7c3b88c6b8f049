// A program arranged for the strip interpreter: steps sorted by how often they run, and values assigned to rows that
// are reused, so that a strip's work stays in L1.
#pragma once

#include "cpu/rows.hpp"
#include "plan/plan.hpp"

namespace onepass::cpu {

inline constexpr int strip_lanes = 512;
/// A kernel with few or narrow values takes longer strips, to spread the cost of starting each step.
inline constexpr int max_strip_lanes = 2048;
/// Beyond a strip: the halos of the windows that follow, and the rest of the last block.
inline constexpr int spare_lanes = 3 * block_lanes;
inline constexpr int max_lanes = max_strip_lanes + spare_lanes;

/// All the channels that are loaded from one place.
struct Fetch {
  int buffer = 0;
  Format format;
  /// Reads the strip's own columns, without computing them.
  bool direct = false;
  std::array<ir::Id, max_parts> values{ir::none, ir::none, ir::none, ir::none, ir::none, ir::none, ir::none, ir::none};
  std::array<Convert, max_parts> decode{};
  Split split = nullptr;
  /// For each channel, whether its row holds the stored elements as they are.
  std::array<bool, max_parts> plain{};
};

struct Step {
  ir::Id id = ir::none;
  /// Null for the opcodes that the machine does itself.
  RowOp kernel = nullptr;
  /// For a cast to or from a narrow type.
  Convert convert = nullptr;
  std::array<ir::Id, 3> args{ir::none, ir::none, ir::none};
  int fetch = -1;
  ir::Id guard = ir::none;
  bool wide = false;
  /// For the kernel: its operands, with the first in place of any that it lacks, and their steps.
  std::array<ir::Id, 3> operands{};
  std::array<int, 3> steps{};
};

struct Code {
  /// Each output becomes a full row of its own.
  Code(const ir::Program& source, const plan::Kernel& kernel);

  void assign_rows(int strip);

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
