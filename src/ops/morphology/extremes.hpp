// The greatest and the least value under a structuring element.
#pragma once

#include "ops/morphology/footprint.hpp"

namespace onepass::ops {

/// `range` is the greatest less the least.
enum class Pick : u8 { least, greatest, range };

AnyExpr pick_under(const StructuringElement& element, Pick pick, const AnyExpr& input, const Arguments& arguments);

/// Saturated, in the operands' type.
AnyExpr difference_of(const AnyExpr& first, const AnyExpr& second);

}  // namespace onepass::ops
