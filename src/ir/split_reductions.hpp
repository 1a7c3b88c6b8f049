// A statistic is one formula. This pass finds the totals in it, and the code that runs once they are known.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

struct Accumulator {
  /// Op::sum, Op::least or Op::greatest.
  Op op;
  Scalar type;
  /// The value that each pixel contributes.
  Id term;
  bool operator==(const Accumulator&) const = default;
};

struct Reductions {
  std::vector<Accumulator> accumulators;
  /// Input 2k is accumulator k's value, and input 2k + 1 its position.
  Program finish;
};

/// `results` are the values of `program` that are computed from totals.
Reductions split_reductions(const Program& program, const std::vector<Id>& results);

}  // namespace onepass::ir
