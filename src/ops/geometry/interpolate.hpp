// Interpolation at positions that are known only on the device.
#pragma once

#include <functional>
#include <onepass/steps/geometry.hpp>

#include "ops/draft.hpp"

namespace onepass::ops {

inline constexpr std::array<std::string_view, 9> interpolation_names{
    "nearest", "linear", "cubic", "lanczos", "bspline", "catmull_rom", "b05c03", "lagrange", "area"};
/// `area` needs a footprint, which only a resize has.
inline constexpr Parameter point_interpolation_parameter{
    "interpolation", "how pixels are blended", "linear",
    std::span(interpolation_names).first(interpolation_names.size() - 1)};

inline constexpr int lanczos_lobes = 3;

/// A cubic's weight for a distance of at most 1, and for one from 1 to 2. `T` is a double or a Value.
template <class T>
T cubic_weight(Interpolation cubic, const T& distance, bool far) {
  const T& d = distance;
  if (cubic == Interpolation::lagrange) return (d - 1) * (d - 2) * (far ? (d - 3) * (-1.0 / 6) : (d + 1) * 0.5);
  const double b = cubic == Interpolation::bspline ? 1 : cubic == Interpolation::b05c03 ? 0.5 : 0;
  const double c = cubic == Interpolation::bspline  ? 0
                   : cubic == Interpolation::b05c03 ? 0.3
                   : cubic == Interpolation::cubic  ? 0.75
                                                    : 0.5;
  // With b = 0 the cubic passes through the pixels, and these factors make its zeros exact.
  if (b == 0) return far ? (d - 1) * (d - 2) * (d - 2) * -c : (d - 1) * ((d * (2 - c) - 1) * d - 1);
  if (far) return (d - 2) * (d - 2) * (d * -(b / 6 + c) + (b / 3 + c));
  return (d * (2 - 1.5 * b - c) + (2 * b + c - 3)) * d * d + (1 - b / 3);
}

/// The source pixels along one axis, and their weights; `nearest` has one pixel and no weight.
struct Taps {
  std::vector<Value> positions;
  std::vector<Value> weights;
};

/// Around `index` + `fraction`. The positions may lie outside the image.
Taps taps_around(Interpolation interpolation, const Value& index, const Value& fraction);
/// Around a real position. NaN counts as far outside.
Taps taps_at(Interpolation interpolation, const Value& position, Type type);

Pixel interpolate(Type type, const Taps& columns, const Taps& rows, const std::function<Pixel(Value, Value)>& read);

}  // namespace onepass::ops
