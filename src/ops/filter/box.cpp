// A window's sum and its mean.
#include "ops/families.hpp"
#include "ops/filter/slide.hpp"

namespace onepass::ops {
namespace {

Pixel box_formula(Scope& scope) {
  const Type from = scope.format(0).type;
  const Size size = unrolled_size(scope);
  const i64 area = size.width * size.height;
  const Scalar real = exact_real(from, area);
  return per_channel(scope.format().channels, [&](int c) {
    const Value sum = fold_window(
        scope, [&](int dx, int dy) { return cast(scope.tap(c, dx, dy), real); }, std::plus());
    if (choices_of<Slide>(scope) == Slide::sum) return to_element(sum, scope.format().type);
    // An odd count of bytes has no mean near a tie, so the cheaper product rounds the same way.
    return mean_to_element(size_of(from) == 1 && area % 2 == 1 ? sum * (1.0 / area) : sum / area, from);
  });
}

AnyExpr summed(const AnyExpr& input, const Arguments& arguments, Slide slide, Type type) {
  const Window window = window_of(input, arguments);
  if (prefers_sliding(input.shape(), window.size)) {
    return slid(arguments.step(), input, window, stored_outside(input, arguments), slide, type);
  }
  Draft draft = draft_window(arguments.step(), input, window, box_formula);
  draft.node.shape.type = type;
  return finish_window(draft, arguments, slide);
}

AnyExpr box(const AnyExpr& input, const Arguments& arguments) {
  return summed(input, arguments, Slide::mean, input.shape().type);
}

AnyExpr window_sum(const AnyExpr& input, const Arguments& arguments) {
  return summed(input, arguments, Slide::sum, type_or(arguments, real_type(input.shape().type)));
}

std::vector<Descriptor> steps() {
  return {
      {"box",
       "The mean of a window.",
       with_anchor({window_size_parameter}),
       {"nppiFilterBox", "nppiFilterBoxAdvanced", "nppiFilterLowPass"},
       box,
       is_linear},
      {"window_sum",
       "The sum of a window.",
       with_anchor({window_size_parameter, real_type_parameter}),
       {"nppiSumWindowRow", "nppiSumWindowColumn"},
       window_sum,
       is_linear},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
