// Statistics that mark elements with a map, and then add up the marks.
#include <onepass/steps/measures.hpp>

#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {

Value mark(Scope& scope, const Value& condition, int weight = 1) {
  return select(condition, scope.constant(ir::carrier_of(Type::u8), weight), 0);
}

Pixel counts(Totals& totals) {
  Pixel marks = totals.read(0);
  for (Value& value : marks) value = totals.exact_sum(value);
  return marks;
}

struct Bounds {
  OperandRef low;
  OperandRef high;
};

Pixel range_marks(Scope& scope) {
  const Pixel pixel = scope.read(0);
  const Pixel low = read_operand(scope, scope.options<Bounds>().low);
  const Pixel high = read_operand(scope, scope.options<Bounds>().high);
  return per_channel(scope.format().channels, [&](int c) {
    return mark(scope, (cast(pixel[c], low[c].type()) >= low[c]) & (cast(pixel[c], high[c].type()) <= high[c]));
  });
}

AnyExpr count_in_range(const AnyExpr& input, const Arguments& arguments) {
  Draft draft({}, Kind::map, input, range_marks);
  draft.node.shape.type = Type::u8;
  const Bounds bounds{draft.add_operand("low", arguments["low"]), draft.add_operand("high", arguments["high"])};
  return Reduction(draft.finish(bounds), arguments, counts).finish({{"count", Type::i64}});
}

struct CrossingSpec {
  Crossing rule;
  bool down_columns;
  /// Whether input 1 holds each element's predecessor.
  bool paired;
};

/// In halves.
Value crossing_between(Scope& scope, const Value& a, const Value& b) {
  const auto sign_bit = [&](const Value& value) {
    return is_integer(scope.format(0).type) ? value < 0 : ir::sign_bit(value);
  };
  switch (scope.options<CrossingSpec>().rule) {
    case Crossing::strict: return mark(scope, ((a < 0) & (b > 0)) | ((a > 0) & (b < 0)), 2);
    case Crossing::sign_bit: return mark(scope, sign_bit(a) ^ sign_bit(b), 2);
    default: return mark(scope, (a < 0) ^ (b < 0)) + mark(scope, (a > 0) ^ (b > 0));
  }
}

Pixel crossing_marks(Scope& scope) {
  const auto spec = scope.options<CrossingSpec>();
  const Pixel pixel = scope.read(0);
  // The first element is its own predecessor.
  const Pixel before = spec.paired         ? scope.read(1)
                       : spec.down_columns ? scope.read(0, scope.x(), fold(scope.y() - 1, scope.height()))
                                           : scope.read(0, fold(scope.x() - 1, scope.width()), scope.y());
  return per_channel(scope.format().channels, [&](int c) { return crossing_between(scope, before[c], pixel[c]); });
}

Pixel halved_counts(Totals& totals) {
  Pixel halves = counts(totals);
  for (Value& count : halves) count = in_f64(count) * 0.5;
  return halves;
}

AnyExpr zero_crossings(const AnyExpr& input, const Arguments& arguments) {
  // A formula's positions have 32 bits, so a longer vector is read through two views.
  const i64 length = input.shape().width;
  const bool paired = length > max_image_side;
  const Array& array = input.node()->array;
  if (paired && (!array || arguments.has("mask")))
    fail("past {} elements, expected a stored vector and no mask", max_image_side);
  Draft draft({}, Kind::map, paired ? AnyExpr(array.view({1, 0, length - 1, 1})) : input, crossing_marks);
  if (paired) draft.add_input(array.view({0, 0, length - 1, 1}));
  draft.node.shape.type = Type::u8;
  const CrossingSpec spec{arguments.choice<Crossing>("rule"), arguments.choice<Along>("along") == Along::columns,
                          paired};
  return Reduction(draft.finish(spec), arguments, halved_counts).finish({{"crossings", Type::f64}});
}

constexpr std::array<std::string_view, 3> crossing_names{"strict", "sign_bit", "halves"};

std::vector<Descriptor> steps() {
  return {
      {"count_in_range",
       "How many values per channel lie from low to high, both included.",
       statistic_parameters({{"low", "a number, one per channel, a constant or an array"}, {"high", "likewise"}}),
       {"nppiCountInRange", "nppsCountInRange"},
       count_in_range},
      {"zero_crossings",
       "How often the sign changes from one element to the next, as an f64.",
       statistic_parameters({{"rule", "how a zero counts", "strict", crossing_names}}),
       {"nppsZeroCrossing"},
       zero_crossings},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
