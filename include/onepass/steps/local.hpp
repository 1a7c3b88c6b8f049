// Filters built on a window's sums, and those that adapt to what the window holds. `size` is n or {width, height}.
#pragma once

#include <onepass/steps/kernels.hpp>

namespace onepass {

struct UnsharpOptions {
  double amount = 1;
  /// Smaller differences from the blurred image are left alone.
  double threshold = 0;
  GaussianOptions blur = {};
};

struct BilateralOptions {
  /// The distance between the pixels that the window takes.
  int step = 1;
  Border border = Border::replicate;
  Operand value = {};
};

struct AdaptiveThresholdOptions {
  double delta = 0;
  int above = 255;
  int below = 0;
};

namespace detail {
template <class T>
using SumOf = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, f32>, f32, f64>;
}

/// By default an f32 for f32 and types of up to 16 bits, and otherwise an f64.
template <class Result = void>
auto window_sum(const Operand& size, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::SumOf>("window_sum", {{"size", size}}, options);
}
/// It divides by the window's area. The default type is that of `window_sum`.
template <class Result = void>
auto window_stddev(const Operand& size, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::SumOf>("window_stddev", {{"size", size}}, options);
}

/// `noise` is a variance, in the units of the pixels.
inline ImageStep wiener(const Operand& size, const Operand& noise, const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("wiener", {{"size", size}, {"noise", noise}}, options));
}

inline auto adaptive_threshold(const Operand& size, const AdaptiveThresholdOptions& how = {},
                               const FilterOptions& options = {}) {
  return Chain<detail::ToChosen<u8, detail::SameElement>>(
      detail::windowed("adaptive_threshold",
                       {{"size", size}, {"delta", how.delta}, {"above", how.above}, {"below", how.below}}, options));
}

inline ImageStep unsharp(const Operand& sigma, const UnsharpOptions& options = {}) {
  return ImageStep("unsharp", {{"sigma", sigma},
                               {"amount", options.amount},
                               {"threshold", options.threshold},
                               {"size", options.blur.size},
                               {"border", options.blur.border},
                               {"value", options.blur.value}});
}

inline ImageStep bilateral(const Operand& size, double sigma_value, double sigma_space,
                           const BilateralOptions& options = {}) {
  return ImageStep("bilateral", {{"size", size},
                                 {"sigma_value", sigma_value},
                                 {"sigma_space", sigma_space},
                                 {"step", options.step},
                                 {"border", options.border},
                                 {"value", options.value}});
}

}  // namespace onepass
