#include "ops/filter/window.hpp"

#include "base/math.hpp"

namespace onepass::ops {

/// In a loop's structure, beside its taps in a turn: whether those are a whole row, so that none lies past the window.
constexpr char whole_row_bit = 0x40;

Window::Window(Size extent, i64 left, i64 above)
    : size(extent),
      reach{static_cast<int>(left), static_cast<int>(size.width - 1 - left), static_cast<int>(above),
            static_cast<int>(size.height - 1 - above)} {}

std::vector<Parameter> with_border(std::vector<Parameter> parameters) {
  parameters.insert(parameters.end(), {border_parameter("replicate"), border_value_parameter});
  return parameters;
}

std::vector<Parameter> with_anchor(std::vector<Parameter> parameters) {
  parameters = with_border(std::move(parameters));
  parameters.push_back(anchor_parameter);
  return parameters;
}

Window centred(Size size) { return {size, size.width / 2, size.height / 2}; }

Window anchored(Size size, const Arguments& arguments) {
  if (!arguments.has("anchor")) return centred(size);
  const auto [x, y] = arguments.integer_pair("anchor", 0, max_window_side - 1);
  if (x >= size.width || y >= size.height) {
    fail("expected an anchor inside the {}x{} window, got [{},{}]", size.width, size.height, x, y);
  }
  return {size, x, y};
}

Size window_size(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  return arguments.integer_pair("size", 1, max_window_side);
}

Window window_of(const AnyExpr& input, const Arguments& arguments) {
  return anchored(window_size(input, arguments), arguments);
}

Size matrix_size(const Arguments& arguments, std::string_view name) {
  Size size;
  if (arguments[name].array) {
    const Shape shape = arguments.array(name).shape();
    require_image(shape);
    if (shape.channels != 1 || shape.batched) fail("expected one {} with one channel, got {}", name, to_string(shape));
    size = shape.size();
  } else {
    size = arguments.matrix_size(name);
  }
  if (std::max(size.width, size.height) > max_window_side) {
    fail("expected {0} to be at most {1}x{1}, got {2}x{3}", name, max_window_side, size.width, size.height);
  }
  return size;
}

AnyExpr matrix_array(const Arguments& arguments, std::string_view name, Type type) {
  if (arguments[name].array) return arguments.array(name);
  const Numbers& numbers = arguments[name].numbers;
  return graph::make_expr(std::make_shared<const graph::Table>(type, arguments.matrix_size(name),
                                                               std::vector<double>(numbers.begin(), numbers.end())));
}

Scalar exact_real(Type type, Number gain) {
  const bool overflows_f32 = is_integer(type) && gain * (highest_of(type) - lowest_of(type) + 1) > 0x1p23;
  return overflows_f32 ? Scalar::f64 : ir::real_of(type);
}

Draft draft_window(std::string_view step, const AnyExpr& input, const Window& window, graph::Formula formula) {
  require_image(input.shape());
  Draft draft(step, Kind::window, input, formula);
  draft.node.reach = window.reach;
  draft.node.before = [](Scope& scope) {
    return read_bordered(scope, scope.options<BorderRef>(), scope.x(), scope.y());
  };
  return draft;
}

Draft draft_loop(std::string_view step, const AnyExpr& input, Size repeats, graph::Formula start, graph::Formula body,
                 graph::Formula result) {
  Draft draft(step, Kind::loop, input, result);
  draft.node.before = start;
  draft.node.body = body;
  draft.node.repeats = repeats;
  return draft;
}

Draft draft_loop(std::string_view step, const AnyExpr& input, const Window& window, graph::Formula start,
                 graph::Formula body, graph::Formula result) {
  const i64 turns = ceil_div(window.size.width, max_unrolled_side);
  Draft draft = draft_loop(step, input, Size{turns, window.size.height}, start, body, result);
  draft.node.structure.push_back(
      static_cast<char>(ceil_div(window.size.width, turns) | (turns == 1 ? whole_row_bit : 0)));
  draft.node.halo = window.reach;
  draft.add_number(window.reach.left);
  draft.add_number(window.reach.above);
  draft.add_number(window.size.width);
  return draft;
}

Pixel read_in_window(Scope& scope, const Value& x, const Value& across, const Value& down) {
  return read_bordered(scope, scope.options<BorderRef>(), x + (across - scope.number(left_slot, Scalar::i32)),
                       scope.y() + (down - scope.number(above_slot, Scalar::i32)));
}

std::vector<LoopTap> taps_of_turn(Scope& scope, const Value& row) {
  const bool whole_row = (scope.structure()[0] & whole_row_bit) != 0;
  const int count = scope.structure()[0] & ~whole_row_bit;
  const Value first = scope.inner_counter() * count;
  const Value last = scope.number(columns_slot, Scalar::i32) - 1;
  std::vector<LoopTap> taps;
  taps.reserve(count);
  for (int k = 0; k < count; ++k) {
    taps.push_back({read_in_window(scope, scope.x() + k, first, row), whole_row ? first + k : min(first + k, last),
                    whole_row ? scope.constant(Scalar::boolean, 1) : first + k <= last});
  }
  return taps;
}

Size unrolled_size(const Scope& scope) {
  const graph::Reach& reach = scope.reach();
  return {reach.left + reach.right + 1, reach.above + reach.below + 1};
}

Value tap_at(const Scope& scope, int channel, int column, int row) {
  return scope.tap(channel, column - scope.reach().left, row - scope.reach().above);
}

}  // namespace onepass::ops
