// The range of values that PSNR and SSIM measure errors against.
#pragma once

#include "base/element.hpp"
#include "ops/arguments.hpp"

namespace onepass::ops {

inline constexpr Parameter peak_parameter{"peak", "the range of the values: by default an integer type's, or 1",
                                          "auto"};

inline double peak_of(Type type, const Arguments& arguments) {
  if (!arguments.has("peak")) return is_integer(type) ? static_cast<double>(highest_of(type) - lowest_of(type)) : 1;
  const double peak = arguments.real("peak");
  if (peak <= 0) fail("expected a peak above 0, got {}", peak);
  return peak;
}

}  // namespace onepass::ops
