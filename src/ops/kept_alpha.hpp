// Passing alpha through is done once, around any step, so that no formula knows of it.
#pragma once

#include <onepass/expr.hpp>

namespace onepass::ops {

/// The first three channels.
AnyExpr without_alpha(const AnyExpr& image);

/// Adds `source`'s alpha to each part of `result` that is still a colour image of its size.
AnyExpr with_alpha_of(const AnyExpr& source, const AnyExpr& result);

}  // namespace onepass::ops
