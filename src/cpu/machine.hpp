// The strip interpreter: runs a stage for a few hundred neighbouring pixels at a time, one SIMD kernel per instruction.
#pragma once

#include <hwy/aligned_allocator.h>

#include "cpu/pixels.hpp"

namespace onepass::cpu {

class Machine {
 public:
  Machine(const Code& code, const device::Bindings& bindings, PixelScratch& scratch);

  void begin_item(i64 item);
  void begin_strip(i64 x, int lanes);
  /// `inputs` has a row per input, whose lane `origin` lines up with this machine's first.
  void run_row(i64 y, std::span<void* const> inputs = {}, int origin = 0);

  /// A row per output, valid until the next `run_row`.
  std::span<void* const> outputs() const { return outputs_; }
  const ir::Program& program() const { return code_.program; }
  int lanes() const { return lanes_; }

  /// A loop's inner and outer counter.
  std::array<int, 2> counters{};
  /// A row of 256 entries per table.
  std::span<void* const> tables;

 private:
  void run(const std::vector<Step>& steps);
  void provide(const Step& step, int lanes);
  void fetch(const Step& step, int lanes);
  bool any_lane(ir::Id condition) const;

  const Code& code_;
  const device::Bindings& bindings_;
  PixelScratch& scratch_;
  hwy::AlignedFreeUniquePtr<std::byte[]> memory_;
  std::vector<void*> rows_;
  /// For each fetch, once it has run on this strip.
  std::vector<std::optional<Columns>> columns_;
  std::vector<void*> outputs_;
  i64 item_ = -1;
  i64 x_ = 0;
  i64 y_ = 0;
  int lanes_ = 0;
};

/// Sets the first `count` lanes.
void fill(void* row, ir::Scalar type, Number value, int count = block_lanes);

}  // namespace onepass::cpu
