// Thresholds and comparisons.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

enum class When : std::uint8_t { less, less_equal, greater, greater_equal, equal, not_equal };

namespace detail {
struct ToMask : KeepsType {
  template <class Input>
  using Output = typename Input::template With<u8, Gray>;
};
}  // namespace detail

/// Replaces each element that is less (or greater) than `value`, by default with `value`.
inline PointStep threshold(const Operand& value, When when, const Operand& replacement = {}) {
  return PointStep("threshold", {{"value", value}, {"when", when}, {"replacement", replacement}});
}

struct ClampOptions {
  /// What the elements beyond each limit become; by default the limit.
  Operand below = {};
  Operand above = {};
};

inline PointStep clamp(const Operand& low, const Operand& high, const ClampOptions& options = {}) {
  return PointStep("clamp", {{"low", low}, {"high", high}, {"below", options.below}, {"above", options.above}});
}

/// 1 above `value`, else 0, in the input's type.
inline PointStep binarize(const Operand& value) { return PointStep("binarize", {{"value", value}}); }
// NaN loses to a number.
inline PointStep minimum(const Operand& value) { return PointStep("minimum", {{"value", value}}); }
inline PointStep maximum(const Operand& value) { return PointStep("maximum", {{"value", value}}); }

/// The input where `mask` is not 0. With the destination as `otherwise`, this is a masked write.
inline PointStep where(const Operand& mask, const Operand& otherwise = 0) {
  return PointStep("where", {{"mask", mask}, {"otherwise", otherwise}});
}

/// Replaces the pixels whose channels all equal `key`.
inline PointStep color_key(const Operand& key, const Operand& replacement) {
  return PointStep("color_key", {{"key", key}, {"replacement", replacement}});
}

/// A one-channel mask: 255 where every channel passes, else 0. A tolerance widens `equal` and `not_equal`.
inline Chain<detail::ToMask> compare(const Operand& value, When when, const Operand& tolerance = {}) {
  return Chain<detail::ToMask>("compare", {{"value", value}, {"when", when}, {"tolerance", tolerance}});
}

}  // namespace onepass
