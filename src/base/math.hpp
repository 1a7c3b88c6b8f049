#pragma once

#include <onepass/element.hpp>

namespace onepass {

using i128 = __int128;

/// For a positive divisor and a dividend that is not negative.
constexpr i64 ceil_div(i64 dividend, i64 divisor) { return (dividend + divisor - 1) / divisor; }
constexpr i64 round_up(i64 value, i64 multiple) { return ceil_div(value, multiple) * multiple; }

}  // namespace onepass
