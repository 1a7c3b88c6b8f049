// A kernel arranged for the interpreter.
#pragma once

#include "cpu/moves.hpp"
#include "cpu/writer.hpp"

namespace onepass::cpu {

/// The strips of a resample's source, which mostly hold a tile's whole footprint.
inline constexpr int footprint_lanes = 4 * strip_lanes;

struct Compiled {
  explicit Compiled(std::shared_ptr<const plan::Kernel> source);

  /// Unlike an address, never that of an earlier one.
  std::uint64_t serial;
  std::shared_ptr<const plan::Kernel> kernel;
  std::vector<Writer> writers;
  std::vector<Writer> finish_writers;
  std::vector<Code> stages;
  /// The same for bands, if it is a window kernel that can run in those.
  std::vector<Code> band_stages;
  Code tables;
  Code finish;
  std::optional<Moves> moves;
  /// Quicker, for the arrays that it suits.
  std::unique_ptr<const Compiled> elementwise;
  /// One per accumulator.
  std::vector<Folds> folds;
  /// For each accumulator, the output that its term is yet to be multiplied by, if any.
  std::vector<std::optional<int>> factors;
  int strip = strip_lanes;
  /// The columns that windows read beside a tile.
  int halo = 0;
  /// Whether a map passes once over its arrays' own memory, where it may borrow that, and keeps nothing in rows.
  bool needs_no_rows = false;
};

}  // namespace onepass::cpu
