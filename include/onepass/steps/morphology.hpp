// Morphology under any structuring element.
#pragma once

#include <onepass/steps/filter.hpp>
#include <optional>

namespace onepass {

enum class Outline : std::uint8_t { rectangle, ellipse, cross };

/// A structuring element. A matrix is `Operand::matrix(rows)`, or an image of one channel on the device.
class Footprint {
 public:
  /// `size` is n or {width, height}.
  static Footprint of(Outline shape, const Operand& size) {
    return Footprint().with("shape", shape).with("size", size);
  }
  /// The places where the matrix is not 0.
  static Footprint mask(const Operand& matrix) { return Footprint().with("mask", matrix); }
  /// A rectangle whose weights `dilate` adds and `erode` subtracts.
  static Footprint weights(const Operand& matrix) { return Footprint().with("weights", matrix); }

  Footprint weighted(const Operand& matrix) const { return with("weights", matrix); }
  /// The place in the footprint that lies on the pixel; the centre by default.
  Footprint anchored(i64 x, i64 y) const { return with("anchor", {x, y}); }

  const std::vector<Argument>& arguments() const { return arguments_; }

 private:
  Footprint() = default;
  Footprint with(std::string_view name, const Operand& value) const {
    Footprint changed = *this;
    changed.arguments_.push_back({name, value});
    return changed;
  }

  std::vector<Argument> arguments_;
};

struct MorphologyOptions {
  /// By default, what lies outside the image is ignored.
  std::optional<Border> border = {};
  Operand value = {};
};

namespace detail {
inline ImageStep morphology(std::string_view step, const Footprint& footprint, const MorphologyOptions& options) {
  std::vector<Argument> arguments = footprint.arguments();
  arguments.push_back({"value", options.value});
  if (options.border) arguments.push_back({"border", *options.border});
  return ImageStep(step, std::move(arguments));
}
}  // namespace detail

inline ImageStep dilate(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("dilate", footprint, options);
}
inline ImageStep erode(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("erode", footprint, options);
}
/// Erodes, then dilates.
inline ImageStep opening(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("opening", footprint, options);
}
/// Dilates, then erodes.
inline ImageStep closing(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("closing", footprint, options);
}
/// The input less its opening.
inline ImageStep top_hat(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("top_hat", footprint, options);
}
/// The closing less the input.
inline ImageStep black_hat(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("black_hat", footprint, options);
}
/// The dilation less the erosion.
inline ImageStep morph_gradient(const Footprint& footprint, const MorphologyOptions& options = {}) {
  return detail::morphology("morph_gradient", footprint, options);
}

}  // namespace onepass
