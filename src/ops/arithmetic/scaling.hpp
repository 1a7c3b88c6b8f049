// The last part of exact arithmetic: a factor of 2^-scale, and a rounding to an integer.
#pragma once

#include <onepass/steps/rounding.hpp>

#include "ops/draft.hpp"

namespace onepass::ops {

inline constexpr std::array<std::string_view, 5> rounding_names{"even", "away", "zero", "down", "up"};

inline constexpr Parameter scale_parameter{"scale", "the result is multiplied by 2^-scale", "0"};
inline constexpr Parameter rounding_parameter{
    "rounding", "to an integer: the nearest, with ties to even or away from 0; or toward zero, down or up", "even",
    rounding_names};
inline constexpr Parameter value_parameter{"value", "a number, one per channel, a constant or an array"};

struct Scaling {
  enum class Direction : std::uint8_t { none, down, up };
  Direction direction = Direction::none;
  Rounding rounding = Rounding::even;
  /// The slot of 2^-scale. The next one holds the size of the scale.
  u8 slot = 0;
};

/// From the argument `scale`.
Scaling add_scaling(Draft& draft, const Arguments& arguments, Rounding rounding = Rounding::even);

/// An integer in a type with room for its negation. A float is as it is.
Value widened(const Value& element);

/// A float rounded to a whole number. The sign of a zero is not kept.
Value to_whole(const Value& value, Rounding rounding);

// These give an element of the node's type. Integer operands have room for the factor.
Value scaled(Scope& scope, Scaling scaling, const Value& exact);
/// For integer elements, x / 0 saturates and 0 / 0 is the type's maximum.
Value scaled_quotient(Scope& scope, Scaling scaling, const Value& dividend, const Value& divisor);

}  // namespace onepass::ops
