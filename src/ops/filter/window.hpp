// What the filters share: small windows are unrolled, and large ones loop.
#pragma once

#include <onepass/steps/filter.hpp>

#include "base/element.hpp"
#include "ops/border.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {

inline constexpr Parameter window_size_parameter{"size", "n, or [width,height]"};
inline constexpr Parameter anchor_parameter{
    "anchor", "[x,y]: the place in the window that lies on the pixel; width / 2, height / 2 by default", "auto"};

constexpr Parameter type_parameter(std::string_view summary) { return {"type", summary, "auto", type_names}; }

inline constexpr Parameter real_type_parameter =
    type_parameter("the result's element type; by default f32 for f32 and types of up to 16 bits, else f64");

/// Linear filters treat the two parts of a complex element alike.
inline constexpr Traits is_linear{.complex = true};

/// The longest side that is unrolled, and so compiled into the kernel.
inline constexpr i64 max_unrolled_side = 15;
/// The most 32-bit words of weights from an array that a window holds in registers.
inline constexpr i64 max_weight_words = 169;

struct Window {
  Size size;
  graph::Reach reach;

  /// The pixel is at column `left` and row `above` of the window.
  Window(Size extent, i64 left, i64 above);
  i64 area() const { return size.width * size.height; }
};

/// What lies outside the image.
struct Outside {
  Border border;
  Operand value;

  Outside(Border kind, Operand colour = {}) : border(kind), value(std::move(colour)) {}
  /// From the arguments `border` and `value`.
  Outside(const Arguments& arguments) : Outside(arguments.choice<Border>("border"), arguments["value"]) {}
};

/// A filter's options: its border, then the step's own choices.
template <class Choices>
struct FilterSpec {
  BorderRef border;
  Choices choices;
};

/// For a step with one small choice.
struct WindowSpec {
  BorderRef border;
  u8 mode = 0;
};

template <class Choices>
Choices choices_of(const Scope& scope) {
  return scope.options<FilterSpec<Choices>>().choices;
}

/// `parameters`, then `border` and `value`.
std::vector<Parameter> with_border(std::vector<Parameter> parameters);
/// `parameters`, then `border`, `value` and `anchor`.
std::vector<Parameter> with_anchor(std::vector<Parameter> parameters);

Window centred(Size size);
/// Placed by the argument `anchor`.
Window anchored(Size size, const Arguments& arguments);
Size window_size(const AnyExpr& input, const Arguments& arguments);
/// From the arguments `size` and `anchor`.
Window window_of(const AnyExpr& input, const Arguments& arguments);
inline bool is_unrolled(Size size) { return size.width <= max_unrolled_side && size.height <= max_unrolled_side; }

/// Of an argument that is rows of numbers, or an array with one channel.
Size matrix_size(const Arguments& arguments, std::string_view name);
/// Such an argument as an array: itself, or its numbers as `type`.
AnyExpr matrix_array(const Arguments& arguments, std::string_view name, Type type);

inline Type type_or(const Arguments& arguments, Type fallback) {
  return arguments.has("type") ? arguments.choice<Type>("type") : fallback;
}
/// The float that holds every sum of integers of `type`, whose whole weights add up to `gain` in magnitude, exactly and
/// with a bit to spare for a tie. For floats it is their usual one.
Scalar exact_real(Type type, Number gain);

/// Numbers that the step adds start at slot 0.
Draft draft_window(std::string_view step, const AnyExpr& input, const Window& window, graph::Formula formula);
inline Draft draft_window(std::string_view step, const AnyExpr& input, Size size, graph::Formula formula) {
  return draft_window(step, input, centred(size), formula);
}

Draft draft_loop(std::string_view step, const AnyExpr& input, Size repeats, graph::Formula start, graph::Formula body,
                 graph::Formula result);

enum LoopSlot { left_slot, above_slot, columns_slot, first_loop_slot };
/// A loop over a window: the outer counter is its row, and each inner turn takes several neighbouring columns, which
/// then share their loads. Numbers that the step adds start at `first_loop_slot`.
Draft draft_loop(std::string_view step, const AnyExpr& input, const Window& window, graph::Formula start,
                 graph::Formula body, graph::Formula result);

template <class Choices = u8>
AnyExpr finish_window(Draft& draft, const Outside& outside, const Choices& choices = {}) {
  const BorderRef border = add_border(draft, outside.border, outside.value);
  draft.node.replicates = border.border == Border::replicate;
  return draft.finish(FilterSpec<Choices>{border, choices});
}

/// In such a loop's body: the input at `x + across` and `y + down`, counted from the window's corner.
Pixel read_in_window(Scope& scope, const Value& x, const Value& across, const Value& down);

struct LoopTap {
  Pixel pixel;
  Value column;
  /// False past the window's last column, where a turn may end.
  Value counts;
};
/// This turn's taps, in that row of the window.
std::vector<LoopTap> taps_of_turn(Scope& scope, const Value& row);

/// In an unrolled window: its size, and one channel at a column and row of it.
Size unrolled_size(const Scope& scope);
Value tap_at(const Scope& scope, int channel, int column, int row);

/// `combine(total, offset)` over the offsets from -before to after; `total` is null at first.
template <class Combine>
Value fold_offsets(int before, int after, const Combine& combine) {
  Value total = combine(nullptr, -before);
  for (int offset = 1 - before; offset <= after; ++offset) total = combine(&total, offset);
  return total;
}

/// `combine(total, value)` over an unrolled window's `term(dx, dy)`: along each row, then down the rows.
template <class Term, class Combine>
Value fold_window(const Scope& scope, const Term& term, const Combine& combine) {
  const graph::Reach reach = scope.reach();
  const auto join = [&](const Value* total, const Value& value) {
    return total != nullptr ? combine(*total, value) : value;
  };
  return fold_offsets(reach.above, reach.below, [&](const Value* rows, int dy) {
    return join(
        rows, fold_offsets(reach.left, reach.right, [&](const Value* row, int dx) { return join(row, term(dx, dy)); }));
  });
}

}  // namespace onepass::ops
