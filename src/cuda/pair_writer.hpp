// Medians and morphology of bytes spend their time on min and max, which a GPU does on two 16-bit halves at once. This
// writes that part of a window's stage for pairs: each pixel of a run's first half with its twin in the second.
#pragma once

#include "cuda/expression.hpp"

namespace onepass::cuda {

/// Marks the taps of bytes, and the bytes made of them and of uniform ones alone. None, unless that pays.
std::vector<bool> find_paired(const ir::Program& program);

class PairWriter {
 public:
  PairWriter(const ir::Program& program, int pixels);

  /// Whether the value is computed here alone, and no single pixel needs it.
  bool hides(ir::Id id) const { return paired_[id] && !wanted_[id]; }
  bool computes(ir::Id id) const { return paired_[id] && program_[id].op != ir::Op::input; }

  std::string members() const;
  std::string body(const Namer& name) const;
  /// For pixel i, of a value that this computes.
  static std::string expression(ir::Id id);

 private:
  const ir::Program& program_;
  std::vector<bool> paired_;
  std::vector<bool> wanted_;
};

}  // namespace onepass::cuda
