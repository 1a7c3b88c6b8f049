// More geometry: flips, rotations, resizes by factors, warps by quads or by matrices on the device, and pyramids.
#pragma once

#include <onepass/coordinates.hpp>
#include <optional>

namespace onepass {

/// `horizontal` swaps left and right.
enum class Flip : std::uint8_t { horizontal, vertical, both };

/// Also reverses a vector.
inline PointStep flip(Flip direction = Flip::horizontal) { return PointStep("flip", {{"direction", direction}}); }

namespace detail {
/// Adds `width` and `height`, unless the size is left at zero.
inline ImageStep sized(std::string_view step, Size size, std::vector<Argument> arguments) {
  if (size != Size{}) arguments.insert(arguments.end(), {{"width", size.width}, {"height", size.height}});
  return ImageStep(step, std::move(arguments));
}

template <class Options>
ImageStep sampling(std::string_view step, const Options& options, std::vector<Argument> arguments) {
  arguments.insert(arguments.end(),
                   {{"interpolation", options.interpolation}, {"border", options.border}, {"value", options.value}});
  return sized(step, options.size, std::move(arguments));
}

inline Operand rows_of(const Quad& quad, std::size_t corners) {
  WarpMatrix rows;
  for (std::size_t k = 0; k < corners; ++k) rows.push_back({quad[k][0], quad[k][1]});
  return Operand::matrix(rows);
}

template <class Matrices>
using WarpBy = Chain<std::conditional_t<ResultOf<Matrices>::format.batched, ToBatch, OnImages>>;
}  // namespace detail

struct RotateOptions {
  /// The point that stays in place. By default the input's centre goes to the result's.
  std::optional<Coordinates> center = {};
  Coordinates shift = {};
  /// Makes the result just large enough for the whole picture.
  bool expand = false;
  /// The input's size if left at zero.
  Size size = {};
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;
  Operand value = {};
};

/// Anticlockwise.
inline ImageStep rotate(double degrees, const RotateOptions& options = {}) {
  return detail::sampling("rotate", options,
                          {{"angle", degrees},
                           {"center", options.center ? Operand(*options.center) : Operand()},
                           {"shift", options.shift},
                           {"expand", options.expand}});
}

struct ResizeByOptions {
  Coordinates shift = {};
  /// Up to the picture's far edges if left at zero.
  Size size = {};
  Interpolation interpolation = Interpolation::linear;
  bool antialias = false;
};

/// `factor` is one number, or {x, y}.
inline ImageStep resize_by(const Operand& factor, const ResizeByOptions& options = {}) {
  return detail::sized("resize_by", options.size,
                       {{"factor", factor},
                        {"shift", options.shift},
                        {"interpolation", options.interpolation},
                        {"antialias", options.antialias}});
}

struct SubpixelOptions {
  /// The input's size if left at zero.
  Size size = {};
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::replicate;
  Operand value = {};
};

/// The result's first pixel is the input at (x, y).
inline ImageStep copy_subpixel(double x, double y, const SubpixelOptions& options = {}) {
  return detail::sampling("copy_subpixel", options, {{"x", x}, {"y", y}});
}

struct QuadOptions {
  /// Maps only the first three corners, which keeps parallel lines parallel.
  bool affine = false;
  /// The input's size if left at zero.
  Size size = {};
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;
  Operand value = {};
};

inline ImageStep warp_quad(const Quad& from, const Quad& to, const QuadOptions& options = {}) {
  const std::size_t corners = options.affine ? 3 : 4;
  return detail::sampling("warp_quad", options,
                          {{"from", detail::rows_of(from, corners)}, {"to", detail::rows_of(to, corners)}});
}

/// With a 3x2 image on the device as the matrix. A batch of them gives each item its own, or makes a batch of one
/// image.
template <Typed Matrices>
auto warp_affine(const Matrices& matrices, const WarpOptions& options = {}) {
  return detail::WarpBy<Matrices>(detail::warp("warp_affine", matrices, options));
}

/// Likewise with 3x3 images.
template <Typed Matrices>
auto warp_perspective(const Matrices& matrices, const WarpOptions& options = {}) {
  return detail::WarpBy<Matrices>(detail::warp("warp_perspective", matrices, options));
}

struct PyramidOptions {
  /// Above 1, and at most 10.
  double rate = 2;
  /// An odd number of weights, for both axes. At rate 2 they are 1 4 6 4 1, over 16, by default.
  Operand kernel = {};
  /// Worked out from the rate if left at zero.
  Size size = {};
  Border border = Border::mirror;
  Operand value = {};
};

namespace detail {
inline ImageStep pyramid(std::string_view step, const PyramidOptions& options) {
  return sized(
      step, options.size,
      {{"rate", options.rate}, {"kernel", options.kernel}, {"border", options.border}, {"value", options.value}});
}
}  // namespace detail

inline ImageStep pyramid_down(const PyramidOptions& options = {}) { return detail::pyramid("pyramid_down", options); }
inline ImageStep pyramid_up(const PyramidOptions& options = {}) { return detail::pyramid("pyramid_up", options); }

}  // namespace onepass
