// Builds resample nodes: separable weighted sums whose weights are worked out on the host.
#pragma once

#include <functional>

#include "ops/border.hpp"

namespace onepass::ops {

/// Along one axis, result k is the sum over t of weights[t][k] * source[starts[k] + t]. Starts never decrease.
struct AxisWeights {
  std::vector<double> starts;
  i64 taps = 0;
  /// A row per tap, with either a column per result or one for all.
  std::vector<double> weights;
};

/// Adds an axis's two tables to the node. `key` names the weights, which are made once and then remembered.
void add_axis(Draft& draft, Scalar real, std::string key, const std::function<AxisWeights()>& make);

struct ResampleSpec {
  BorderRef border;
  Scalar real;
};

/// A resample node, still without its axes. Its `formula` just rounds the sums.
Draft draft_resample(std::string_view step, const AnyExpr& input);
Pixel resampled_sums(Scope& scope);

}  // namespace onepass::ops
