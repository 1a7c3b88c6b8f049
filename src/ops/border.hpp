// Reading an image beyond its edges.
#pragma once

#include "ops/draft.hpp"

namespace onepass::ops {

inline constexpr std::array<std::string_view, 5> border_names{"replicate", "constant", "reflect", "mirror", "wrap"};

constexpr Parameter border_parameter(std::string_view fallback) {
  return {"border", "what lies outside the image", fallback, border_names};
}
inline constexpr Parameter border_value_parameter{"value", "the colour of a constant border", "0"};

struct BorderRef {
  Border border = Border::replicate;
  OperandRef value;
};

/// One pixel that the input's type holds.
OperandRef add_colour(Draft& draft, const Operand& value);

BorderRef add_border(Draft& draft, Border border, const Operand& value);
/// From the arguments `border` and `value`.
BorderRef add_border(Draft& draft, const Arguments& arguments);

/// Input 0 at any position.
Pixel read_bordered(Scope& scope, BorderRef border, const Value& x, const Value& y);

}  // namespace onepass::ops
