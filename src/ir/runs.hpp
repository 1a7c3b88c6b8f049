// Finds loads whose neighbouring pixels read neighbouring memory, which back ends fetch as whole runs.
#pragma once

#include <optional>

#include "ir/program.hpp"

namespace onepass::ir {

/// The column is x, passed through folds and offsets that are the same along the row.
struct Run {
  /// The adds, subtracts and folds from x to the column. The run is contiguous where no fold changes anything.
  std::vector<Id> path;
  bool shifted = false;
};

std::optional<Run> find_run(const Program& program, Id load);

/// Whether the load reads exactly the pixel that is being computed.
bool is_direct(const Program& program, Id load);

/// Whether coordinates serve only to load the pixel that is being computed.
bool ignores_position(const Program& program);

}  // namespace onepass::ir
