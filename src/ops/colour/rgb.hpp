// What the colour steps share: the weights of luma, and the order of channels.
#pragma once

#include "base/element.hpp"
#include "ops/draft.hpp"

namespace onepass::ops {

/// The shares of red and blue in luma, for each YuvMatrix.
inline constexpr std::array<std::array<double, 2>, 3> luma_shares{{{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};

inline constexpr std::array<std::string_view, 4> colour_layout_names{"rgb", "bgr", "rgba", "bgra"};
inline constexpr Parameter colour_layout_parameter{"layout", "of the result; alpha is opaque", "rgb",
                                                   colour_layout_names};

/// Where red, green or blue is stored.
inline int place_of(int colour, Order order) { return order == Order::bgr ? 2 - colour : colour; }

void require_colours(const Shape& shape);
void require_inks(const Shape& shape);

struct ColourLayout {
  int channels;
  Order order;
};

/// From the argument `layout`.
ColourLayout colour_layout_of(const Arguments& arguments);

/// Input 0's pixel, in the float that its sums are formed in.
Pixel read_reals(Scope& scope);
/// Swaps red and blue if the order is BGR, which serves both ways.
Pixel ordered(Pixel pixel, Order order);
/// Three elements as a pixel of the node, with an opaque alpha if it has one.
Pixel with_opaque_alpha(Scope& scope, Pixel colours);

/// `constant`, plus the values times `weight(k)`.
template <class Weight>
Value weighted_sum(const Pixel& values, const Weight& weight, const Value& constant) {
  Value sum = constant;
  for (int k = static_cast<int>(values.size()) - 1; k >= 0; --k) sum = fma(values[k], weight(k), sum);
  return sum;
}

}  // namespace onepass::ops
