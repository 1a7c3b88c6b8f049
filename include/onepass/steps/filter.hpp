// Steps that look at a window around each pixel. By default a window of n covers offsets -n/2 to (n-1)/2.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

inline constexpr int max_window_side = 4095;

enum class Norm : std::uint8_t { l1, l2 };

struct FilterOptions {
  Border border = Border::replicate;
  /// For the constant border; 0 by default.
  Operand value = {};
  /// {x, y}: the place in the window that lies on the pixel; the centre by default.
  Operand anchor = {};
};

struct GaussianOptions {
  /// n or {width, height}; 2 * ceil(3 * sigma) + 1 by default.
  Operand size = {};
  Border border = Border::replicate;
  Operand value = {};
};

namespace detail {
inline AnyChain windowed(std::string_view step, std::vector<Argument> arguments, const FilterOptions& options) {
  arguments.insert(arguments.end(), {{"border", options.border}, {"value", options.value}, {"anchor", options.anchor}});
  return AnyChain(step, std::move(arguments));
}

template <class T>
using GradientOf =
    std::conditional_t<!is_integer(type_of<T>), T,
                       std::conditional_t<sizeof(T) == 1, i16, std::conditional_t<sizeof(T) == 2, i32, i64>>>;

struct ToGradient : OnImages {
  template <class Input>
  using Output = typename Input::template With<GradientOf<typename Input::Element>>;
};
}  // namespace detail

/// `sigma` is one number or {x, y}.
inline ImageStep gaussian(const Operand& sigma, const GaussianOptions& options = {}) {
  return ImageStep("gaussian",
                   {{"sigma", sigma}, {"size", options.size}, {"border", options.border}, {"value", options.value}});
}

// `size` is n or {width, height}.
inline ImageStep box(const Operand& size, const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("box", {{"size", size}}, options));
}
inline ImageStep median(const Operand& size, const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("median", {{"size", size}}, options));
}
inline ImageStep dilate(const Operand& size, const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("dilate", {{"size", size}}, options));
}
inline ImageStep erode(const Operand& size, const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("erode", {{"size", size}}, options));
}

/// Correlates with the kernel's rows.
inline ImageStep filter(const std::vector<std::vector<double>>& kernel, const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("filter", {{"kernel", Operand::matrix(kernel)}}, options));
}

/// Twice the centre, less the mean of its eight neighbours.
inline ImageStep sharpen(const FilterOptions& options = {}) {
  return ImageStep(detail::windowed("sharpen", {}, options));
}

/// 3x3 Sobel, per channel. Integers give the next wider signed type.
inline Chain<detail::ToGradient> gradient_magnitude(Norm norm = Norm::l2, const FilterOptions& options = {}) {
  return Chain<detail::ToGradient>(detail::windowed("gradient_magnitude", {{"norm", norm}}, options));
}

}  // namespace onepass
