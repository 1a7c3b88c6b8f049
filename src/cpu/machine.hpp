// The strip interpreter: runs a stage for some hundreds or thousands of neighbouring pixels at a time.
#pragma once

#include "cpu/aligned_bytes.hpp"
#include "cpu/code.hpp"

namespace onepass::cpu {

/// A value whose row is an array's.
struct Cursor {
  ir::Id id;
  int lane_bytes;
  i64 row_step;
};

class Machine {
 public:
  /// In a band, delays may point up to `lanes_before` lanes before any row.
  Machine(const Code& code, PixelScratch& scratch, int strip = strip_lanes, int lanes_before = 0);

  /// Starts afresh on these.
  void bind(const device::Bindings& bindings);
  void begin_item(i64 item);
  /// Says whether the strip is another than the last.
  bool begin_strip(i64 x, int lanes);
  /// `inputs` has a row per input, whose lane `origin` lines up with this machine's first.
  void run_row(i64 y, std::span<void* const> inputs = {}, int origin = 0);
  /// For code that `takes_rows_in_lanes`: each lane of a block is for the next row.
  void run_rows_in_lanes(i64 y);
  /// In place of `begin_strip` and `run_row`. The first rows' results are meaningless, as far as there are delays.
  void run_band(const Band& band, std::span<void* const> inputs, int origin);
  /// Moves the cursors down `count` times, and each time runs the chains alone.
  void run_rows_below(std::span<const Cursor> cursors, i64 count);
  /// Moves the outputs on.
  void skip_lanes(int count);

  /// Has the following rows write an output to `memory`, or if that is null, to its own row again.
  void redirect(int output, void* memory);
  /// Whether a step touches no more of a row than the strip's own lanes, so that an array's memory can be the row.
  bool may_borrow(int lane_bytes) const {
    return borrows && (stays_within() || lanes_ * lane_bytes % chain_bytes == 0);
  }

  /// A row per output, valid until the next `run_row`.
  std::span<void* const> outputs() const { return outputs_; }
  const ir::Program& program() const { return code_.program; }
  int lanes() const { return lanes_; }

  /// Whether no array is both read and written.
  bool borrows = false;
  /// A loop's inner and outer counter, and the strip's first column.
  std::array<int, 3> counters{};
  std::vector<ByteTable> tables;

 private:
  bool stays_within() const { return borrows && code_.is_exact && lanes_ >= chain_bytes; }
  void run(const std::vector<Step>& steps);
  void run_chain(const Step& step, int lanes);
  void provide(const Step& step, int lanes);
  void fetch(const Step& step, int lanes);
  void fetch_band(const Step& step);
  void point_inputs(std::span<void* const> inputs, int origin);
  void run_kernel(const Step& step, int lanes, const std::array<int, 3>& steps);
  void note_outputs();
  void* own_row(ir::Id id) const { return &memory_[bytes_before_ + code_.offsets[id].bytes(strip_)]; }
  bool any_lane(ir::Id condition) const;

  const Code& code_;
  const device::Bindings* bindings_ = nullptr;
  int strip_;
  i64 bytes_before_;
  PixelScratch& scratch_;
  Repeat repeat_ = find_repeat();
  AlignedBytes memory_;
  std::vector<void*> rows_;
  /// For each fetch.
  std::vector<Reader> readers_;
  std::vector<void*> outputs_;
  i64 item_ = -1;
  i64 x_ = 0;
  i64 y_ = 0;
  int lanes_ = 0;
  Band band_{};
};

/// Sets the first `count` lanes.
void fill(void* row, ir::Scalar type, Number value, int count = block_lanes);

}  // namespace onepass::cpu
