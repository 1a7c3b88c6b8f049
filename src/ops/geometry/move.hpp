#pragma once

#include "ops/draft.hpp"

namespace onepass::ops {

/// The input placed at `origin` in a larger image of `size`.
AnyExpr padded(std::string_view step, const AnyExpr& input, Size size, Size origin, Border border,
               const Operand& value);

}  // namespace onepass::ops
