// Interpolation at positions that are known only on the device.
#pragma once

#include <functional>
#include <onepass/steps/geometry.hpp>

#include "ops/draft.hpp"

namespace onepass::ops {

inline constexpr std::array<std::string_view, 5> interpolation_names{"nearest", "linear", "cubic", "lanczos", "area"};
/// `area` needs a footprint, which only a resize has.
inline constexpr Parameter point_interpolation_parameter{"interpolation", "how pixels are blended", "linear",
                                                         std::span(interpolation_names).first(4)};

inline constexpr double opencv_cubic = -0.75;
inline constexpr int lanczos_lobes = 3;

/// Keys' cubic, for a distance of at most 1 and for one from 1 to 2. `T` is a double or a Value.
template <class T>
T cubic_near(const T& distance, double a) {
  return (distance - 1) * ((distance * (a + 2) - 1) * distance - 1);
}
template <class T>
T cubic_far(const T& distance, double a) {
  return (distance - 1) * (distance - 2) * (distance - 2) * a;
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
