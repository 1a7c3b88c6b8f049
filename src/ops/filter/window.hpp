// What the filters share: small windows are unrolled, and large ones loop.
#pragma once

#include <onepass/steps/filter.hpp>

#include "ops/border.hpp"

namespace onepass::ops {

inline constexpr Parameter window_size_parameter{"size", "n, or [width,height]"};

/// The longest side that is unrolled, and so compiled into the kernel.
inline constexpr i64 max_unrolled_side = 15;

struct WindowSpec {
  BorderRef border;
  /// The step's own choice.
  u8 mode = 0;
};

/// `parameters`, then `border` and `value`.
std::vector<Parameter> with_border(std::vector<Parameter> parameters);

Size window_size(const AnyExpr& input, const Arguments& arguments);
inline bool is_unrolled(Size size) { return size.width <= max_unrolled_side && size.height <= max_unrolled_side; }

// In both kinds of node, numbers that the step adds before `finish_window` start at slot 0.
Draft draft_window(std::string_view step, const AnyExpr& input, Size size, graph::Formula formula);
Draft draft_loop(std::string_view step, const AnyExpr& input, Size repeats, graph::Formula start, graph::Formula body,
                 graph::Formula result);
AnyExpr finish_window(Draft& draft, const Arguments& arguments, u8 mode = 0);

/// In a loop's body: the input at column `across` and row `down` of a window of that size.
Pixel read_in_window(Scope& scope, const Value& across, const Value& down, const Value& width, const Value& height);
/// Likewise, where the loop's counters cover the window.
Pixel read_at_counters(Scope& scope);

/// `combine(total, offset)` over the offsets from -before to after; `total` is null at first.
template <class Combine>
Value fold_offsets(int before, int after, const Combine& combine) {
  Value total = combine(nullptr, -before);
  for (int offset = 1 - before; offset <= after; ++offset) total = combine(&total, offset);
  return total;
}

}  // namespace onepass::ops
