// A program arranged for the strip interpreter: steps sorted by how often they run, and values assigned to rows that
// are reused, so that a strip's work stays in L1.
#pragma once

#include "cpu/links.hpp"
#include "cpu/reader.hpp"

namespace onepass::cpu {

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
  /// If it is not wide: a block, or 1 if no step reads more of it.
  int lanes = block_lanes;
  /// For the kernel: its operands, with the first in place of any that it lacks, and their steps.
  std::array<ir::Id, 3> operands{};
  std::array<int, 3> steps{};
  /// In place of all that but the guard: a chain, whose values have this size.
  std::vector<Link> links = {};
  int lane_bytes = 0;
};

struct Input {
  ir::Id id;
  int index;
  int dx;
  int lane_bytes;
};

struct Delay {
  ir::Id id;
  ir::Id source;
};

/// An amount of a machine's memory, for a strip of any multiple of 64 lanes.
struct Extent {
  i64 fixed = 0;
  i64 per_lane = 0;

  i64 bytes(int strip) const { return fixed + per_lane * strip; }
  auto operator<=>(const Extent&) const = default;
};

struct Code {
  /// A stage's outputs have rows of their own, whether it runs on a row or on a band. Bare outputs may be any values.
  enum class Use : std::uint8_t { row, band, bare_outputs };
  Code(const ir::Program& source, const plan::Kernel& kernel, Use use = Use::row);

  /// Whether a value has a lane per column, rather than one block.
  bool is_wide(ir::Id id) const { return (program[id].varies & ir::by_column) != 0; }

  std::vector<ir::Id> results_of(const Step& step) const;

  ir::Program program;
  bool is_for_bands;
  const LinkKernels* link_kernels = cpu::link_kernels();
  const Permutes* permutes = cpu::permutes();
  /// For each value, whether it lives only within a chain.
  std::vector<bool> local;
  std::vector<Step> per_item;
  std::vector<Step> per_strip;
  std::vector<Step> per_row;
  std::vector<Fetch> fetches;
  std::vector<Input> inputs;
  /// The size of each output's lanes.
  std::vector<int> output_bytes;
  /// Last first, which is the order in which rows move on.
  std::vector<Delay> delays;
  /// Where each value's row starts in the machine's memory.
  std::vector<Extent> offsets;
  Extent memory;
  /// What each further lane adds to the memory that a row touches.
  int lane_bytes = 0;
  /// Whether all steps can keep to a strip's own lanes, if it has at least `chain_bytes` of them.
  bool is_exact = false;
  /// Whether a row's steps are all arithmetic on its number, so that a block's lanes can stand for as many rows.
  bool takes_rows_in_lanes = false;

 private:
  void shorten_blocks();
  void assign_rows();
};

}  // namespace onepass::cpu
