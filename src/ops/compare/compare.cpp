#include <onepass/steps/compare.hpp>

#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 6> when_names{"less",          "less_equal", "greater",
                                                     "greater_equal", "equal",      "not_equal"};

struct Spec {
  When when;
  OperandRef value;
};

Value passes(When when, const Value& element, const Value& value) {
  const Value a = cast(element, value.type());
  switch (when) {
    case When::less: return a < value;
    case When::less_equal: return a <= value;
    case When::greater: return a > value;
    case When::greater_equal: return a >= value;
    case When::equal: return equal(a, value);
    default: return !equal(a, value);
  }
}

Pixel threshold_formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, spec.value);
  return per_channel(scope.format().channels, [&](int c) {
    return select(passes(spec.when, pixel[c], value[c]), to_element(value[c], scope.format().type), pixel[c]);
  });
}

Pixel compare_formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, spec.value);
  Value all = passes(spec.when, pixel[0], value[0]);
  for (std::size_t c = 1; c < pixel.size(); ++c) all = all & passes(spec.when, pixel[c], value[c]);
  return {select(all, scope.constant(ir::carrier_of(Type::u8), 255), 0)};
}

AnyExpr finish(Draft& draft, const Arguments& arguments) {
  return draft.finish(Spec{arguments.choice<When>("when"), draft.add_operand("value", arguments["value"])});
}

AnyExpr threshold(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, threshold_formula);
  return finish(draft, arguments);
}

AnyExpr compare(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, compare_formula);
  draft.node.shape.type = Type::u8;
  draft.set_channels(1, Order::unnamed);
  return finish(draft, arguments);
}

std::vector<Descriptor> steps() {
  const Parameter value{"value", "a number, one per channel, a constant or an array"};
  return {
      {"threshold",
       "Replaces each element that is less (or greater) than the value with the value.",
       {value, {"when", "which elements are replaced", {}, std::span(when_names).first(4)}},
       {"nppiThreshold", "nppiThreshold_GT", "nppiThreshold_LT", "nppsThreshold", "nppsThreshold_GT",
        "nppsThreshold_LT"},
       threshold},
      {"compare",
       "A one-channel u8 mask: 255 where every channel passes, else 0.",
       {value, {"when", "the test", {}, when_names}},
       {"nppiCompare", "nppiCompareC"},
       compare},
  };
}

const Family family("Comparison", steps);

}  // namespace
}  // namespace onepass::ops
