// Finds the loads that a thread's pixels make from neighbouring memory, and gathers them into runs.
#pragma once

#include <map>

#include "plan/plan.hpp"

namespace onepass::cuda {

/// An instruction on the way from x to a column, and which of its operands carries the column.
struct ColumnStep {
  ir::Id id;
  int side;
};

/// Pixel j of a run is the column that `after` makes of base + low + j, where `to_base` makes the base of the thread's
/// first x. The run is contiguous where no fold in `after` changes anything.
struct Run {
  /// Any of its loads.
  ir::Id load;
  std::vector<ColumnStep> to_base;
  std::vector<ColumnStep> after;
  int low = 0;
  int span = 0;
  /// The base is a multiple of this.
  int multiple = 1;
  /// Whether the run starts at a multiple of its length.
  bool aligned = false;
};

struct RunUse {
  std::size_t run;
  /// For each of the thread's pixels, counted from the base.
  std::vector<int> offsets;
};

struct Runs {
  std::vector<Run> runs;
  /// By load.
  std::map<ir::Id, RunUse> uses;
};

/// A thread's first x is a multiple of `pixels`.
Runs find_runs(const plan::Kernel& kernel, const ir::Program& program, int pixels);

}  // namespace onepass::cuda
