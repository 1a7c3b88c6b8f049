#include "ops/filter/window.hpp"

namespace onepass::ops {

std::vector<Parameter> with_border(std::vector<Parameter> parameters) {
  parameters.insert(parameters.end(), {border_parameter("replicate"), border_value_parameter});
  return parameters;
}

Size window_size(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  return arguments.integer_pair("size", 1, max_window_side);
}

Draft draft_window(std::string_view step, const AnyExpr& input, Size size, graph::Formula formula) {
  require_image(input.shape());
  Draft draft(step, Kind::window, input, formula);
  const auto width = static_cast<int>(size.width);
  const auto height = static_cast<int>(size.height);
  draft.node.reach = {width / 2, (width - 1) / 2, height / 2, (height - 1) / 2};
  draft.node.before = [](Scope& scope) {
    return read_bordered(scope, scope.options<WindowSpec>().border, scope.x(), scope.y());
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

AnyExpr finish_window(Draft& draft, const Arguments& arguments, u8 mode) {
  const BorderRef border = add_border(draft, arguments);
  draft.node.replicates = border.border == Border::replicate;
  return draft.finish(WindowSpec{border, mode});
}

Pixel read_in_window(Scope& scope, const Value& across, const Value& down, const Value& width, const Value& height) {
  return read_bordered(scope, scope.options<WindowSpec>().border, scope.x() + (across - (width >> 1)),
                       scope.y() + (down - (height >> 1)));
}

Pixel read_at_counters(Scope& scope) {
  return read_in_window(scope, scope.inner_counter(), scope.outer_counter(),
                        scope.number(graph::inner_repeats_slot, Scalar::i32),
                        scope.number(graph::outer_repeats_slot, Scalar::i32));
}

}  // namespace onepass::ops
