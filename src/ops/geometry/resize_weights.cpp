#include "ops/geometry/resize_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/fail.hpp"
#include "ops/geometry/interpolate.hpp"

namespace onepass::ops {
namespace {

constexpr i64 max_weights = i64{1} << 28;

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

double filter_at(const ResizeOptions& options, double distance) {
  if (distance >= radius_of(options.interpolation)) return 0;
  if (options.interpolation == Interpolation::linear) return 1 - distance;
  if (options.interpolation == Interpolation::lanczos) return sinc(distance) * sinc(distance / lanczos_lobes);
  const bool pillow = options.antialias && options.interpolation == Interpolation::cubic;
  return cubic_weight(pillow ? Interpolation::catmull_rom : options.interpolation, distance, distance >= 1);
}

struct Footprint {
  i64 first;
  std::vector<double> weights;
};

Footprint area_footprint(const Sampling& sampling, i64 index) {
  // An edge that misses a pixel's only by rounding must not give that pixel a weight.
  const auto edge = [&](Number side) {
    const Number position = (index + side) * sampling.step + sampling.offset + 0.5L;
    const Number rounding = std::min(1e-15L * (std::abs(position) + sampling.step + 1), sampling.step / 4);
    return std::abs(position - std::rint(position)) <= rounding ? std::rint(position) : position;
  };
  const Number begin = edge(-0.5L);
  const Number end = edge(0.5L);
  Footprint footprint{static_cast<i64>(std::floor(begin)), {}};
  for (i64 pixel = footprint.first; pixel < end; ++pixel) {
    footprint.weights.push_back(static_cast<double>(std::min<Number>(end, pixel + 1) - std::max<Number>(begin, pixel)));
  }
  return footprint;
}

/// With antialiasing the filter widens with the step, and stops at the image's edge; without, the edge repeats.
Footprint filter_footprint(i64 from, const Sampling& sampling, const ResizeOptions& options, i64 index) {
  auto centre = static_cast<double>(index * sampling.step + sampling.offset);
  if (options.antialias) centre = std::clamp(centre, -0.5, static_cast<double>(from) - 0.5);
  const double stretch = options.antialias ? std::max(1.0, static_cast<double>(sampling.step)) : 1;
  const double radius = stretch * radius_of(options.interpolation);
  auto first = static_cast<i64>(std::floor(centre - radius)) + 1;
  auto last = static_cast<i64>(std::floor(centre + radius));
  if (options.antialias) {
    first = std::max<i64>(first, 0);
    last = std::min(last, from - 1);
  }
  Footprint footprint{first, {}};
  for (i64 pixel = first; pixel <= last; ++pixel) {
    const double weight = filter_at(options, std::abs(static_cast<double>(pixel) - centre) / stretch);
    footprint.weights.push_back(std::abs(weight) < 1e-14 ? 0 : weight);  // sin(k pi) is not quite 0
  }
  return footprint;
}

/// Adding the step up in an f64 settles ties exactly as Pillow and OpenCV 5 do.
AxisWeights nearest_pixels(i64 from, i64 to, const Sampling& sampling) {
  const bool centred = sampling == sampling_for(from, to, Align::center);
  const double step = static_cast<double>(from) / static_cast<double>(to);
  AxisWeights axis{std::vector<double>(to), 1, {1}};
  double centre = step / 2;
  for (i64 index = 0; index < to; ++index, centre += step) {
    const auto aligned = static_cast<double>(index * sampling.step + sampling.offset + 0.5L);
    axis.starts[index] = std::floor(centred ? centre : aligned);
  }
  return axis;
}

}  // namespace

Sampling sampling_for(i64 from, i64 to, Align align) {
  const Number step = static_cast<Number>(from) / to;
  if (align == Align::corners) return {to > 1 ? static_cast<Number>(from - 1) / (to - 1) : 0, 0};
  if (align == Align::npp) return {step, to > from ? -0.25L : 0};
  return {step, (step - 1) / 2};
}

int radius_of(Interpolation interpolation) {
  if (interpolation == Interpolation::lanczos) return lanczos_lobes;
  return interpolation <= Interpolation::linear || interpolation == Interpolation::area ? 1 : 2;
}

Sampling sampling_by(double factor, double shift) { return {1.0L / factor, (0.5L - shift) / factor - 0.5L}; }

AxisWeights resize_weights(i64 from, i64 to, const Sampling& sampling, const ResizeOptions& options) {
  if (options.interpolation == Interpolation::nearest) return nearest_pixels(from, to, sampling);
  AxisWeights axis;
  for (i64 index = 0; index < to; ++index) {
    const auto [first, weights] = options.interpolation == Interpolation::area
                                      ? area_footprint(sampling, index)
                                      : filter_footprint(from, sampling, options, index);
    axis.starts.push_back(static_cast<double>(first));
    axis.taps = std::max(axis.taps, std::ssize(weights));
    if (axis.taps * to > max_weights)
      fail("{} pixels with {} taps each are over the limit of {} weights along a side", to, axis.taps, max_weights);
    axis.weights.resize(axis.taps * to);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (i64 tap = 0; tap < std::ssize(weights); ++tap) axis.weights[tap * to + index] = weights[tap] / total;
  }
  return axis;
}

}  // namespace onepass::ops
