// Weighted sums over a window, with any matrix of weights.
#include "ops/families.hpp"
#include "ops/filter/weighing.hpp"

namespace onepass::ops {
namespace {

Pixel filter_formula(Scope& scope) {
  const auto weighing = choices_of<Weighing>(scope);
  const Size size = unrolled_size(scope);
  return per_channel(scope.format().channels, [&](int c) {
    Value sum = scope.constant(weighing.real, 0);
    int slot = 0;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const Value weight = weighing.on_device ? scope.read(1, x, y)[0] : scope.number(slot++, weighing.real);
        sum = fma(cast(tap_at(scope, c, x, y), weighing.real), cast(weight, weighing.real), sum);
      }
    }
    return finished(scope, weighing, sum);
  });
}

Pixel zero_sums(Scope& scope) {
  return Pixel(scope.format().channels, scope.constant(choices_of<Weighing>(scope).real, 0));
}

Pixel add_weighted_taps(Scope& scope) {
  const Scalar real = choices_of<Weighing>(scope).real;
  Pixel sums = per_channel(scope.format().channels, [&](int c) { return scope.state(c, real); });
  for (const auto& [pixel, column, counts] : taps_of_turn(scope, scope.outer_counter())) {
    const Value weight = cast(scope.read(1, column, scope.outer_counter())[0], real);
    for (std::size_t c = 0; c < sums.size(); ++c)
      sums[c] = select(counts, fma(cast(pixel[c], real), weight, sums[c]), sums[c]);
  }
  return sums;
}

Pixel finished_state(Scope& scope) {
  const auto weighing = choices_of<Weighing>(scope);
  return per_channel(scope.format().channels,
                     [&](int c) { return finished(scope, weighing, scope.state(c, weighing.real)); });
}

AnyExpr filter(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const Type type = input.shape().type;
  const Window window = anchored(matrix_size(arguments, "kernel"), arguments);
  const Operand& kernel = arguments["kernel"];
  Number gain = whole_gain(kernel);
  if (kernel.array) {
    const Type weights = arguments.array("kernel").shape().type;
    gain = is_integer(weights) ? (highest_of(weights) + 1) * window.area() : 0;
  }
  Weighing weighing = weighing_for(type, gain);
  weighing.on_device = static_cast<bool>(kernel.array);
  const bool unrolled = is_unrolled(window.size) &&
                        (!weighing.on_device || window.area() * ir::size_of(weighing.real) / 4 <= max_weight_words);
  Draft draft = unrolled ? draft_window(arguments.step(), input, window, filter_formula)
                         : draft_loop(arguments.step(), input, window, zero_sums, add_weighted_taps, finished_state);
  draft.node.shape.type = type_or(arguments, type);
  if (unrolled && !weighing.on_device) {
    draft.node.numbers = kernel.numbers;
  } else {
    draft.add_input(matrix_array(arguments, "kernel", float_type(weighing.real)));
  }
  add_divisor(draft, weighing, divisor_of(arguments));
  return finish_window(draft, arguments, weighing);
}

std::vector<Descriptor> steps() {
  return {
      {"filter",
       "Correlates with a kernel.",
       with_anchor({{"kernel", "rows of numbers, or an array"}, divisor_parameter, sum_type_parameter}),
       {"nppiFilter", "nppiFilter32f"},
       filter,
       is_linear},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
