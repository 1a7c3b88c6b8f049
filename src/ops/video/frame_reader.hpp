// Reads the samples of a frame in any format. RGB counts as yuv444.
#pragma once

#include <onepass/yuv_format.hpp>

#include "ops/draft.hpp"

namespace onepass::ops {

/// The column `value >> shift`. Keeping the two apart yields the plain patterns that back ends load in whole runs.
struct Column {
  Value value;
  int shift = 0;

  Value get() const { return shift == 0 ? value : value >> shift; }
  /// Column `k` of the 2^`finer` that this one covers.
  Value member(int finer, int k) const;
};

/// The frame's planes are the node's first inputs, and its sizes the node's first numbers.
class FrameReader {
 public:
  enum Slot { width_slot, height_slot, chroma_width_slot, chroma_height_slot, slots };

  /// With `whole_blocks`, no block crosses the frame's edge.
  FrameReader(Scope& scope, YuvFormat format, bool contiguous, bool whole_blocks)
      : scope_(scope), layout_(layout_of(format)), contiguous_(contiguous), whole_blocks_(whole_blocks) {}

  Value size(Slot slot) const { return assume(scope_.number(slot, Scalar::i32), 1, max_image_side); }

  /// Component 0, 1 or 2 (Y, U or V) of the block of 2^`shift_x` by 2^`shift_y` pixels at this column and row: the
  /// sample that covers it, or the mean of those that it covers. The block starts inside the frame.
  Value block(int component, const Column& column, const Value& row, int shift_x, int shift_y) const;

 private:
  /// At a position in the component's own grid.
  Value sample(int component, const Column& column, const Value& row) const;
  Value from_planes(int component, const Column& column, const Value& row) const;
  Value from_bits(int component, const Value& column, const Value& row) const;

  Scope& scope_;
  const YuvLayout& layout_;
  bool contiguous_;
  bool whole_blocks_;
};

}  // namespace onepass::ops
