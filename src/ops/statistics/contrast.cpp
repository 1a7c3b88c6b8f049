// Steps that measure an image and use the result, with no trip to the host.
#include <limits>

#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/statistics/lookup.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {

Pixel stretch_formula(Scope& scope) {
  const Type type = scope.format().type;
  const Scalar real = ir::real_of(type);
  const Value low = scope.number(0, Scalar::f64);
  const Value high = scope.number(1, Scalar::f64);
  const Pixel pixel = scope.read(0);
  return per_channel(scope.format().channels, [&](int c) {
    const Value least = scope.read(1, 0, 0)[c];
    const Value range = in_f64(scope.read(2, 0, 0)[c]) - in_f64(least);
    const Value stretched =
        fma(cast(pixel[c], real) - cast(least, real), cast((high - low) / range, real), cast(low, real));
    const Value bounded = select(stretched > cast(high, real), cast(high, real), stretched);
    return select((range > 0) & (range < std::numeric_limits<double>::infinity()), to_element(bounded, type), pixel[c]);
  });
}

AnyExpr auto_contrast(const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  const Number low = arguments.has("low") ? arguments.real("low") : is_integer(type) ? lowest_of(type) : 0;
  const Number high = arguments.has("high") ? arguments.real("high") : white_of(type);
  if (low >= high) fail("expected low to be below high, got {} and {}", low, high);
  const AnyExpr extremes = input | AnyChain("min_max_index", {{"mask", arguments["mask"]}});
  Draft draft(arguments.step(), Kind::map, input, stretch_formula);
  draft.add_input(extremes.part("min"));
  draft.add_input(extremes.part("max"));
  draft.node.numbers = {low, high};
  return draft.finish();
}

Value last_of_row(Scope& scope, int input, const Value& row) {
  return scope.read(input, scope.width(input) - 1, row)[0];
}

/// The darkest level in use becomes the type's lowest, and the others follow the running count.
Pixel equalized_levels(Scope& scope) {
  const Type type = scope.format().type;
  const Value empty = entries_up_to(scope, 0, scope.y(), scope.constant(Scalar::i64, 0), 8 * size_of(type) + 1);
  const Value darkest = scope.read(0, min(empty, scope.width() - 1), scope.y())[0];
  const Value others = last_of_row(scope, 0, scope.y()) - darkest;
  const Value level = in_f64(scope.read(0)[0] - darkest) * (highest_of(type) - lowest_of(type)) / in_f64(others);
  return {to_element(select(others > 0, level, in_f64(scope.x())) + lowest_of(type), type)};
}

AnyExpr equalize(const AnyExpr& input, const Arguments& arguments) {
  Draft levels = draft_lookup_table(counts_of_levels(input, arguments) | AnyChain("running_sum"), equalized_levels);
  levels.node.shape.type = input.shape().type;
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    const Pixel pixel = scope.read(0);
    return per_channel(scope.format().channels, [&](int c) {
      return scope.read(1, cast(pixel[c] - lowest_of(scope.format().type), Scalar::i32), c)[0];
    });
  });
  draft.add_input(levels.finish());
  return draft.finish();
}

/// For each threshold, the variance between the two classes, up to a factor. The inputs are the running count and the
/// running sum of the levels.
Pixel separations(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) {
    const Value below = in_f64(scope.read(0, scope.x(), scope.y() + c)[0]);
    const Value sum_below = in_f64(scope.read(1, scope.x(), scope.y() + c)[0]);
    const Value above = in_f64(last_of_row(scope, 0, c)) - below;
    const Value gap = (in_f64(last_of_row(scope, 1, c)) - sum_below) / above - sum_below / below;
    return select(below * above > 0, below * above * gap * gap, 0);
  });
}

AnyExpr otsu(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr counts = counts_of_levels(input, arguments);
  Draft weighted({}, Kind::map, counts,
                 [](Scope& scope) { return Pixel{scope.read(0)[0] * cast(scope.x(), Scalar::i64)}; });
  Draft scores(arguments.step(), Kind::map, counts | AnyChain("running_sum"), separations);
  scores.add_input(weighted.finish() | AnyChain("running_sum"));
  scores.node.shape.type = Type::f64;
  scores.node.shape.height = 1;
  scores.set_channels(input.shape().channels, input.shape().order);
  const Type type = input.shape().type;
  const AnyExpr level = (scores.finish() | AnyChain("max_index")).part("x");
  return graph::make_bundle(
      {{"threshold", level | AnyChain("add", {{"value", lowest_of(type)}}) | AnyChain("convert", {{"type", type}})}});
}

std::vector<Descriptor> steps() {
  const Parameter mask{"mask", "a one-channel u8 array; only pixels above 0 are measured", "auto"};
  return {
      {"auto_contrast",
       "Stretches each channel so that its least value becomes low, and its greatest high.",
       {{"low", "by default an integer type's lowest, or 0", "auto"},
        {"high", "by default an integer type's highest, or 1", "auto"},
        mask},
       {},
       auto_contrast},
      {"equalize", "Equalises each channel's histogram. For 8- and 16-bit integers.", {mask}, {}, equalize},
      {"otsu",
       "Otsu's threshold per channel: the values above it form one class. For 8- and 16-bit integers.",
       {mask},
       {},
       otsu},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
