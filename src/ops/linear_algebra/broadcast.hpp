// A row or a column that stands for a whole matrix.
#pragma once

#include <onepass/expr.hpp>

namespace onepass::ops {

/// Repeats `input` along each axis on which it has one pixel. The result fuses.
AnyExpr broadcast_to(const AnyExpr& input, Size size);

/// An image's row or column, or a vector as long as a matrix's row, repeated to the input's size. Anything else is
/// returned as it is.
AnyExpr broadcast_operand(const AnyExpr& operand, const Shape& input);

}  // namespace onepass::ops
