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

/// Replaces each element that is less (or greater) than `value` with `value`.
inline PointStep threshold(const Operand& value, When when) {
  return PointStep("threshold", {{"value", value}, {"when", when}});
}

/// A one-channel mask: 255 where every channel passes, else 0.
inline Chain<detail::ToMask> compare(const Operand& value, When when) {
  return Chain<detail::ToMask>("compare", {{"value", value}, {"when", when}});
}

}  // namespace onepass
