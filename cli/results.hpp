// Results, as files, as JSON and as bytes for standard output.
#pragma once

#include "tasks.hpp"

namespace onepass::cli {

/// What goes to standard output once it is the input's turn.
struct Printed {
  std::string text;
  std::vector<Array> raw;

  void print(const Stream& stream) const;
};

/// Computes the expression, and writes it if the task has an output file. `frame` is set for raw video.
Printed deliver(const RunRequest& request, const Task& task, std::optional<i64> frame, const AnyExpr& expr,
                const Stream& stream);

}  // namespace onepass::cli
