// Where a resize samples its source along one axis, and with what weights.
#pragma once

#include <onepass/steps/geometry.hpp>

#include "ops/resample.hpp"

namespace onepass::ops {

/// Result k lies at source position k * step + offset, with pixel centres at integers.
struct Sampling {
  Number step;
  Number offset;
  bool operator==(const Sampling&) const = default;
};

Sampling sampling_for(i64 from, i64 to, Align align);
/// Scales about the image's outer corner, and then shifts.
Sampling sampling_by(double factor, double shift);

/// How far the filter reaches, before any antialiasing widens it.
int radius_of(Interpolation interpolation);

AxisWeights resize_weights(i64 from, i64 to, const Sampling& sampling, const ResizeOptions& options);

}  // namespace onepass::ops
