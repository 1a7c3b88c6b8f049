// Where a resize samples its source along one axis, and with what weights.
#pragma once

#include <onepass/steps/geometry.hpp>

#include "ops/resample.hpp"

namespace onepass::ops {

/// Result k lies at source position k * step + offset, with pixel centres at integers.
struct Sampling {
  Number step;
  Number offset;
};

Sampling sampling_for(i64 from, i64 to, Align align);

AxisWeights resize_weights(i64 from, i64 to, const ResizeOptions& options);

}  // namespace onepass::ops
