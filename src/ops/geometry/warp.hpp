// What the steps that sample at computed positions share.
#pragma once

#include <onepass/coordinates.hpp>

#include "ops/border.hpp"

namespace onepass::ops {

/// `parameters`, then `width`, `height`, `interpolation`, `border` and `value`.
std::vector<Parameter> with_sampling(std::vector<Parameter> parameters, std::string_view border = "constant");

/// From `width` and `height`, where they are given.
Size result_size(const Arguments& arguments, Size otherwise);

/// The input warped by a matrix that maps it to the result.
AnyExpr warp_by(const AnyExpr& input, const Arguments& arguments, const WarpMatrix& matrix, Size size);

}  // namespace onepass::ops
