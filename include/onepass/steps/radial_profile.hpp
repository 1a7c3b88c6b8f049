// Statistics of the rings around a point.
#pragma once

#include <onepass/steps/statistics.hpp>

namespace onepass {

/// `Values` is a vector with an entry for each ring, or a batch of them.
template <class Values>
struct RadialProfile {
  typename Values::template With<i64> count;
  Values mean;
  Values stddev;
  auto parts() { return std::tie(count, mean, stddev); }
};

struct RadialProfileOptions {
  /// x and y; the image's centre by default.
  Operand center = {};
  /// How far the rings are stretched along their axis.
  double ratio = 1;
  /// Of that axis, in radians clockwise from the vertical.
  double angle = 0;
  Operand mask = {};
};

namespace detail {
struct ToRadialProfile : OnImages {
  template <class Input>
  using Output = RadialProfile<typename Input::template With<f64, typename Input::Layout::Measured, Form::vector>>;
};
}  // namespace detail

/// A pixel's ring is its distance from the centre, rounded.
inline auto radial_profile(i64 rings, const RadialProfileOptions& options = {}) {
  return Chain<detail::ToRadialProfile>("radial_profile", {{"rings", rings},
                                                           {"center", options.center},
                                                           {"ratio", options.ratio},
                                                           {"angle", options.angle},
                                                           {"mask", options.mask}});
}

}  // namespace onepass
