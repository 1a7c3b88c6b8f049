// Small kernels whose weights are compiled in, so that zeros and ones cost nothing.
#pragma once

#include <functional>
#include <onepass/steps/kernels.hpp>

#include "ops/filter/window.hpp"

namespace onepass::ops {

inline constexpr std::array<std::string_view, 3> smoothing_names{"sobel", "scharr", "prewitt"};
inline constexpr Parameter smoothing_parameter{"kernel", "how it smooths across its direction", "sobel",
                                               smoothing_names};
inline constexpr Parameter stencil_size_parameter{"size", "3, or for sobel also 5 or 7", "3"};
inline constexpr Parameter slope_type_parameter =
    type_parameter("the result's element type; by default, integers give the next wider signed type");

/// The sum of `term(k)` times weight k.
Value weighted_sum(const std::vector<int>& weights, const std::function<Value(int)>& term);

/// A family of separable derivatives. Its size is the window's.
struct Slopes {
  Smoothing kernel;
  Scalar real;
};

/// From the arguments `kernel`, `size` and `anchor`.
std::pair<Window, Slopes> slopes_of(const AnyExpr& input, const Arguments& arguments);
/// In an unrolled window: one channel's derivative of these orders.
Value derivative_of(const Scope& scope, Slopes slopes, int channel, int x_order, int y_order);

/// The default type of a derivative.
Type slope_type(Type type);

}  // namespace onepass::ops
