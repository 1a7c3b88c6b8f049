// How a kernel's pixels are dealt out to threads. This depends on its structure alone, never on sizes.
#pragma once

#include "cuda/kernels/frame.hpp"
#include "plan/plan.hpp"

namespace onepass::cuda {

struct Tiling {
  /// Neighbours in a row that one thread computes.
  int pixels = 1;
  int threads = 0;
  /// The blocks that must fit on a multiprocessor, or 0 to let the compiler choose. With 1 it may take any registers.
  int least_blocks = 0;
  /// The most rows that a thread takes in turn, to spread the cost of starting and ending.
  int max_turns = 1;
  /// Whether each turn moves a block along the row. Blocks that last the whole launch then share the slow ends of
  /// unaligned rows.
  bool rotates = false;
  /// For a transposition: the threads in a block's row, fewer than a warp, for aligned stores and for others.
  /// Otherwise 0.
  std::array<int, 2> block_columns{};
  /// For windows: the lanes that only feed others, and those that store.
  int left_lanes = 0;
  int storing_lanes = 0;
  /// For windows: the pixels after the last storing lane's whose results are right too.
  int spare_pixels = 0;
  /// For windows: how far below the row that is loaded another is brought into the cache, if any.
  int prefetched_rows = 0;
  /// For a warp that slides down a strip: the most rows that it should take.
  int band_rows = 0;
  /// For windows: the rows in one turn of the loop.
  int unrolled_rows = 1;
  /// For resamples: the source columns in shared memory.
  int tile_span = 0;
  /// For resamples: the most taps with which a warp can slide down a strip.
  int max_strip_taps = 0;
  /// For each buffer, the alignment that its runs can use: 1 if it has none.
  std::vector<int> alignments;
};

Tiling choose_tiling(const plan::Kernel& kernel);

/// The pixels per thread in one stage.
int stage_pixels(const plan::Kernel& kernel, const Tiling& tiling, std::size_t stage);

/// What a launch's memory lets the generated code assume.
struct Variant {
  bool one_row = false;
  bool aligned_loads = true;
  bool aligned_stores = true;
  /// Some buffer's elements do not lie side by side, so all move one by one.
  bool strided = false;
  /// Each layer of the grid has arguments of its own.
  bool listed = false;
  /// Some item is too large for 32-bit offsets, or its rows go backwards.
  bool huge = false;
  /// For a resample: the most taps along either axis, or `many_taps`.
  int taps = 0;

  static constexpr int many_taps = 9;
  static constexpr int count = 64 * (many_taps + 1);
  int index() const {
    return taps * 64 + (huge ? 32 : 0) + (listed ? 16 : 0) + (strided ? 8 : 0) + (one_row ? 4 : 0) +
           (aligned_loads ? 2 : 0) + (aligned_stores ? 1 : 0);
  }
};

inline bool in_strips(const Tiling& tiling, Variant variant) {
  return variant.taps != 0 && variant.taps <= tiling.max_strip_taps;
}
inline int block_columns_of(const Tiling& tiling, Variant variant) {
  return tiling.block_columns[variant.aligned_stores ? 0 : 1];
}
inline int threads_of(const Tiling& tiling, Variant variant) {
  return in_strips(tiling, variant) ? warp_lanes : tiling.threads;
}

/// What a variant starts with: the longest runs are too slow to load in words.
Tiling suited(const plan::Kernel& kernel, const Tiling& tiling, Variant variant);
/// The next tiling to try if this one spills registers.
std::optional<Tiling> relieved(const plan::Kernel& kernel, Tiling tiling, Variant variant);
/// A tiling worth trying if this one compiles to only a few `registers` more than would let more warps be resident.
std::optional<Tiling> tightened(Tiling tiling, Variant variant, int registers);

}  // namespace onepass::cuda
