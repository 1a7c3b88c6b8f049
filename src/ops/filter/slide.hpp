// Sums and extremes over a rectangle, at a cost that hardly depends on its size. They end fusion.
#pragma once

#include "algorithms/slide_rules.hpp"
#include "ops/filter/window.hpp"

namespace onepass::ops {

/// Whether `slid` is quicker than an unrolled window, or the window is too large to unroll.
bool prefers_sliding(const Shape& input, Size size);

/// What lies outside, for an algorithm that reads it from memory.
struct StoredOutside {
  Border border;
  /// One pixel of the input's format, for a constant border.
  AnyExpr colour;
};
StoredOutside stored_outside(const AnyExpr& input, const Outside& outside);

/// An opaque filter. It finds the window's reach in its numbers, and a constant border's colour as input 1.
graph::Node opaque_filter(std::string_view step, const AnyExpr& input, const Window& window,
                          const StoredOutside& outside);

/// Only a sum may have a `type` other than the input's.
AnyExpr slid(std::string_view step, const AnyExpr& input, const Window& window, const StoredOutside& outside,
             Slide slide, Type type);

}  // namespace onepass::ops
