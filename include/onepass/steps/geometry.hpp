// Steps that move pixels: crop, pad, transpose, resizes, warps and remap.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

/// `bspline`, `catmull_rom` and `b05c03` are the two-parameter cubics with (B, C) = (1, 0), (0, 0.5) and (0.5, 0.3).
/// `lagrange` is the cubic through the four nearest pixels.
enum class Interpolation : std::uint8_t {
  nearest,
  linear,
  cubic,
  lanczos,
  bspline,
  catmull_rom,
  b05c03,
  lagrange,
  area
};
enum class Align : std::uint8_t { center, corners, npp };

inline ImageStep crop(const Rect& rect) {
  return ImageStep("crop", {{"x", rect.x}, {"y", rect.y}, {"width", rect.width}, {"height", rect.height}});
}

struct PadOptions {
  i64 left = 0;
  i64 top = 0;
  i64 right = 0;
  i64 bottom = 0;
  Border border = Border::constant;
  Operand value = {};
};

inline ImageStep pad(const PadOptions& options) {
  return ImageStep("pad", {{"left", options.left},
                           {"top", options.top},
                           {"right", options.right},
                           {"bottom", options.bottom},
                           {"border", options.border},
                           {"value", options.value}});
}

inline ImageStep transpose() { return ImageStep("transpose"); }

struct ResizeOptions {
  Interpolation interpolation = Interpolation::linear;
  bool antialias = false;
  Align align = Align::center;
};

inline ImageStep resize(Size size, const ResizeOptions& options = {}) {
  return ImageStep("resize", {{"width", size.width},
                              {"height", size.height},
                              {"interpolation", options.interpolation},
                              {"antialias", options.antialias},
                              {"align", options.align}});
}

struct LetterboxOptions {
  /// The colour of the bars; 114 by default.
  Operand value = {};
  Interpolation interpolation = Interpolation::linear;
  bool antialias = false;
  Align align = Align::center;
};

/// Resizes with the aspect kept, and centres the result.
inline ImageStep letterbox(Size size, const LetterboxOptions& options = {}) {
  return ImageStep("letterbox", {{"width", size.width},
                                 {"height", size.height},
                                 {"value", options.value},
                                 {"interpolation", options.interpolation},
                                 {"antialias", options.antialias},
                                 {"align", options.align}});
}

/// In pixel edges: {0, 0, width, height} is a whole image.
struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;
};

/// Where `letterbox` puts a picture, and so how to map detections back.
class LetterboxTransform {
 public:
  LetterboxTransform(Size source, Size letterboxed);
  const Rect& picture() const { return picture_; }
  Box to_source(const Box& box) const;
  Box to_letterboxed(const Box& box) const;

 private:
  Size source_;
  Rect picture_;
};

namespace detail {
struct ToBatch : OnImages {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, typename Input::Layout, Form::image, true>;
};
}  // namespace detail

/// Boxes as `crop_resize` reads them: a row of x, y, width, height for each.
inline Image<f32> upload_boxes(std::span<const Box> boxes, const Stream& stream) {
  return Image<f32>(Array::from_host({Image<f32>::format, 4, std::ssize(boxes)}, std::as_bytes(boxes), stream));
}

/// A batch with one resized crop per row of `boxes`. For a batched input, each row starts with the item's index.
inline Chain<detail::ToBatch> crop_resize(const Operand& boxes, Size size,
                                          Interpolation interpolation = Interpolation::linear) {
  return Chain<detail::ToBatch>(
      "crop_resize",
      {{"boxes", boxes}, {"width", size.width}, {"height", size.height}, {"interpolation", interpolation}});
}

struct WarpOptions {
  /// The input's size if left at zero.
  Size size = {};
  /// The matrix maps the destination to the source.
  bool inverse = false;
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;
  Operand value = {};
};

namespace detail {
inline ImageStep warp(std::string_view step, const Operand& matrix, const WarpOptions& options) {
  const bool sized = options.size != Size{};
  return ImageStep(step, {{"matrix", matrix},
                          {"width", sized ? options.size.width : Operand()},
                          {"height", sized ? options.size.height : Operand()},
                          {"inverse", options.inverse},
                          {"interpolation", options.interpolation},
                          {"border", options.border},
                          {"value", options.value}});
}
}  // namespace detail

/// Two rows of three. The matrix maps the source to the destination, with pixel centres at integers.
inline ImageStep warp_affine(const std::vector<std::vector<double>>& matrix, const WarpOptions& options = {}) {
  return detail::warp("warp_affine", Operand::matrix(matrix), options);
}

/// Three rows of three.
inline ImageStep warp_perspective(const std::vector<std::vector<double>>& matrix, const WarpOptions& options = {}) {
  return detail::warp("warp_perspective", Operand::matrix(matrix), options);
}

struct RemapOptions {
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;
  Operand value = {};
};

/// `x` and `y` are one-channel maps of source coordinates, and give the result its size.
inline ImageStep remap(const Operand& x, const Operand& y, const RemapOptions& options = {}) {
  return ImageStep("remap", {{"x", x},
                             {"y", y},
                             {"interpolation", options.interpolation},
                             {"border", options.border},
                             {"value", options.value}});
}

}  // namespace onepass
