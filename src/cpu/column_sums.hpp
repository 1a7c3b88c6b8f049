// The first half of a resample: weighted sums down the columns of a tile's footprint.
#pragma once

#include "cpu/worker.hpp"

namespace onepass::cpu {

struct Axis {
  Axis(const device::Bindings& bindings, const plan::Axis& buffers, i64 weight_bytes)
      : starts(reinterpret_cast<const i32*>(bindings.buffers[buffers.starts].data)),
        weights(bindings.buffers[buffers.weights]),
        taps(weights.size.height),
        step(weights.size.width == 1 ? 0 : weight_bytes) {}

  const std::byte* weight(i64 position, i64 tap) const {
    return weights.data + tap * weights.strides.row + position * step;
  }

  const i32* starts;
  const device::View& weights;
  i64 taps;
  i64 step;
};

class ColumnSums {
 public:
  virtual ~ColumnSums() = default;
  /// For row `y` of the result: the footprint's sums, channel after channel.
  virtual void sum(i64 y, std::byte* sums) = 0;
};

/// The footprint is `span` columns from `first`.
std::unique_ptr<ColumnSums> make_column_sums(Worker& worker, i64 item, i64 first, i64 span);

}  // namespace onepass::cpu
