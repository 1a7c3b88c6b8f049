// A link is one instruction over a few vectors of lanes. It leaves its result in registers and jumps to the next link,
// so a chain of them stores only what is needed later. A row kernel, in contrast, stores every result.
#pragma once

#include "cpu/prefetcher.hpp"
#include "ir/program.hpp"

namespace onepass::cpu {

/// The most that a chain holds in registers. The rows that it touches have room up to the next multiple.
inline constexpr int chain_bytes = 512;

inline constexpr int max_taps = 16;

/// Where a link finds an operand.
enum class Source : std::uint8_t {
  row,
  /// The first lane stands for all.
  number,
  /// The registers, as in a square.
  held,
  /// A narrow row, widened on the way.
  bytes,
  shorts,
  unsigned_shorts,
  /// An i32 or an f32, for an i64 or an f64.
  words,
  /// An i32, for an f64.
  whole_words,
};

struct Place {
  ir::Id value = ir::none;
  /// Masks the lane. It is 0 for a value that only its own chain reads, which needs no more than `chain_bytes`.
  int lane_mask = -1;
};

struct Link {
  using Kernel = void (*)();
  Kernel kernel = nullptr;
  /// What to load into the registers first, if anything.
  Place start = {};
  std::array<Place, 2> operands = {};
  /// Where to store the result, if anywhere.
  Place result = {};
  /// For a link that orders two values, where the one goes that it does not keep.
  Place other_result = {};
  /// For a link that stands for a run, how many of the links after it belong to the run. The last has the result.
  int more_in_run = 0;
};

/// The kernels for this processor. The finders give null for what a link cannot do.
struct LinkKernels {
  /// The instruction's operand number `held` is in the registers, and `others` has the rest in order.
  Link::Kernel (*find_arithmetic)(const ir::Program& program, ir::Id id, int held, std::array<Source, 2> others);
  /// Takes the first operand into the registers, as `type`.
  Link::Kernel (*find_load)(Source source, ir::Scalar type);
  /// Leaves the registers as they are.
  Link::Kernel (*find_identity)(ir::Scalar type);
  /// Stores the registers in a narrow type, or an f64 that fits as an i32, and keeps them.
  Link::Kernel (*find_narrowing)(ir::Scalar from, ir::Scalar to);
  /// Gives both the least and the greatest of the registers and a row, which order plainly, and keeps the one that `op`
  /// says.
  Link::Kernel (*find_ordering)(ir::Op op, ir::Scalar type);
  /// Gives fma(b - a, t, a) in f32. One end is in the registers, and the other is a row or, for b, bytes.
  Link::Kernel (*find_interpolation)(bool holds_a, Source other_end, Source t);
  /// Adds an f32 row times a number.
  Link::Kernel weighted_term;
  /// Given that link, or one that multiplies its start by a number, one that also takes the weighted terms after it,
  /// whose rows each start a lane later. It loads that row once, which is quicker than unaligned loads.
  Link::Kernel (*find_taps)(Link::Kernel first);
  /// Given a link that multiplies by an f32 row, or squares, and adds a number: one for a run of the same.
  Link::Kernel (*find_horner)(Link::Kernel step);
  /// The last link of each chain.
  Link::Kernel end;
  /// If it `stays_within` the lanes, which are at least `chain_bytes`, its last block overlaps the one before.
  void (*run)(const Link* chain, void* const* rows, int lanes, int lane_bytes, bool stays_within,
              Prefetcher& prefetcher);
};

/// Null on a processor with too few or too short vector registers.
const LinkKernels* link_kernels();

}  // namespace onepass::cpu
