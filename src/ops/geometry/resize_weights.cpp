#include "ops/geometry/resize_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ops/geometry/interpolate.hpp"

namespace onepass::ops {
namespace {

constexpr double pillow_cubic = -0.5;

double sinc(double x) { return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x); }

int radius_of(Interpolation interpolation) {
  return interpolation == Interpolation::lanczos ? lanczos_lobes : interpolation == Interpolation::cubic ? 2 : 1;
}

double filter_at(const ResizeOptions& options, double distance) {
  if (distance >= radius_of(options.interpolation)) return 0;
  if (options.interpolation == Interpolation::linear) return 1 - distance;
  if (options.interpolation == Interpolation::lanczos) return sinc(distance) * sinc(distance / lanczos_lobes);
  const double a = options.antialias ? pillow_cubic : opencv_cubic;
  return distance < 1 ? cubic_near(distance, a) : cubic_far(distance, a);
}

struct Footprint {
  i64 first;
  std::vector<double> weights;
};

/// In units of 1 / `to` source pixels, where every edge is an integer.
Footprint area_footprint(i64 from, i64 to, i64 index) {
  const i64 begin = index * from;
  const i64 end = begin + from;
  Footprint footprint{begin / to, {}};
  for (i64 pixel = footprint.first; pixel * to < end; ++pixel) {
    footprint.weights.push_back(static_cast<double>(std::min(end, (pixel + 1) * to) - std::max(begin, pixel * to)));
  }
  return footprint;
}

/// With antialiasing the filter widens with the step, and stops at the image's edge; without, the edge repeats.
Footprint filter_footprint(i64 from, const Sampling& sampling, const ResizeOptions& options, i64 index) {
  const auto centre = static_cast<double>(index * sampling.step + sampling.offset);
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
AxisWeights nearest_pixels(i64 from, i64 to, Align align) {
  const Sampling sampling = sampling_for(from, to, align);
  const double step = static_cast<double>(from) / static_cast<double>(to);
  AxisWeights axis{std::vector<double>(to), 1, {1}};
  double centre = step / 2;
  for (i64 index = 0; index < to; ++index, centre += step) {
    const auto aligned = static_cast<double>(index * sampling.step + sampling.offset + 0.5L);
    axis.starts[index] = std::floor(align == Align::center ? centre : aligned);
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

AxisWeights resize_weights(i64 from, i64 to, const ResizeOptions& options) {
  if (options.interpolation == Interpolation::nearest) return nearest_pixels(from, to, options.align);
  const Sampling sampling = sampling_for(from, to, options.align);
  AxisWeights axis;
  for (i64 index = 0; index < to; ++index) {
    const auto [first, weights] = options.interpolation == Interpolation::area
                                      ? area_footprint(from, to, index)
                                      : filter_footprint(from, sampling, options, index);
    axis.starts.push_back(static_cast<double>(first));
    axis.taps = std::max(axis.taps, std::ssize(weights));
    axis.weights.resize(axis.taps * to);
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (i64 tap = 0; tap < std::ssize(weights); ++tap) axis.weights[tap * to + index] = weights[tap] / total;
  }
  return axis;
}

}  // namespace onepass::ops
