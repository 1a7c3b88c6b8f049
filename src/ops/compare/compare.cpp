#include <onepass/steps/compare.hpp>

#include "ir/functions.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 6> when_names{"less",          "less_equal", "greater",
                                                     "greater_equal", "equal",      "not_equal"};

struct Test {
  When when;
  OperandRef value;
  /// What a threshold writes, or a comparison's tolerance.
  OperandRef extra = {};
  bool has_extra = false;
};

Test add_test(Draft& draft, When when, std::string_view value, std::string_view extra, const Arguments& arguments) {
  Test test{when, draft.add_operand(value, arguments[value])};
  test.has_extra = arguments.has(extra);
  test.extra = test.has_extra ? draft.add_operand(extra, arguments[extra]) : test.value;
  return test;
}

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

/// `kept`, with a replacement wherever the input passes the test.
Pixel replaced(Scope& scope, const Test& test, const Pixel& kept) {
  const Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, test.value);
  const Pixel replacement = read_operand(scope, test.extra);
  return per_channel(scope.format().channels, [&](int c) {
    return select(passes(test.when, pixel[c], value[c]), to_element(replacement[c], scope.format().type), kept[c]);
  });
}

/// The test is of the magnitude. Unless replaced, an element keeps its phase.
Pixel complex_threshold_formula(Scope& scope) {
  const auto test = scope.options<Test>();
  const Type type = scope.format().type;
  const Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, test.value);
  const Pixel replacement = read_operand(scope, test.extra);
  const auto real = [&](const Value& part) { return cast(part, ir::real_of(type)); };
  return per_channel(scope.format().channels, [&](int c) {
    const Value level = real(value[c & ~1]);
    const Value size = hypot(real(pixel[c & ~1]), real(pixel[c | 1]));
    const Value direction = select(equal(size, 0), 1 - c % 2, real(pixel[c]) / size);
    return select(passes(test.when, size, level), to_element(test.has_extra ? replacement[c] : direction * level, type),
                  pixel[c]);
  });
}

AnyExpr threshold(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input,
              [](Scope& scope) { return replaced(scope, scope.options<Test>(), scope.read(0)); });
  if (input.shape().complex) {
    const Operand& level = arguments["value"];
    if (level.array ? level.array.shape().complex : arguments.real("value") < 0) {
      fail("expected value to be a real magnitude of at least 0, as the input is complex");
    }
    draft.node.formula = complex_threshold_formula;
  }
  return draft.finish(add_test(draft, arguments.choice<When>("when"), "value", "replacement", arguments));
}

AnyExpr clamp(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    const auto [low, high] = scope.options<std::array<Test, 2>>();
    return replaced(scope, low, replaced(scope, high, scope.read(0)));
  });
  const std::array tests{add_test(draft, When::less, "low", "below", arguments),
                         add_test(draft, When::greater, "high", "above", arguments)};
  const Numbers& low = arguments["low"].numbers;
  const Numbers& high = arguments["high"].numbers;
  for (std::size_t c = 0; !low.empty() && !high.empty() && c < input.shape().channels; ++c) {
    const auto [from, to] = std::pair<double, double>(low[c % low.size()], high[c % high.size()]);
    if (from > to) fail("expected low to be at most high, got {} and {}", from, to);
  }
  return draft.finish(tests);
}

Value is_close(const Value& element, const Value& value, const Value& tolerance) {
  const bool inexact = value.type() == Scalar::f64 || tolerance.type() == Scalar::f64;
  const auto exact = [&](const Value& number) { return inexact ? cast(number, Scalar::f64) : widened(number); };
  const Scalar type = exact(element).type();
  const auto [a, b] = std::pair(exact(element), cast(value, type));
  return equal(a, b) | (abs(a - b) <= cast(tolerance, type));
}

Pixel compare_formula(Scope& scope) {
  const auto test = scope.options<Test>();
  const Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, test.value);
  const Pixel tolerance = read_operand(scope, test.extra);
  const auto channel_passes = [&](std::size_t c) {
    if (!test.has_extra) return passes(test.when, pixel[c], value[c]);
    const Value close = is_close(pixel[c], value[c], tolerance[c]);
    return test.when == When::equal ? close : !close;
  };
  Value all = channel_passes(0);
  for (std::size_t c = 1; c < pixel.size(); ++c) all = all & channel_passes(c);
  return {select(all, scope.constant(ir::carrier_of(Type::u8), 255), 0)};
}

AnyExpr compare(const AnyExpr& input, const Arguments& arguments) {
  const auto when = arguments.choice<When>("when");
  if (arguments.has("tolerance") && when < When::equal) fail("expected when=equal or not_equal, with a tolerance");
  for (const Number tolerance : arguments["tolerance"].numbers) {
    if (!(tolerance >= 0)) fail("expected a tolerance of at least 0, got {}", static_cast<double>(tolerance));
  }
  Draft draft(arguments.step(), Kind::map, input, compare_formula);
  draft.node.shape.type = Type::u8;
  draft.set_channels(1, Order::unnamed);
  return draft.finish(add_test(draft, when, "value", "tolerance", arguments));
}

Value binary_level(const Value& element, const Value& value) {
  return select(element > value, Value(1).like(value), 0);
}

template <Value (*function)(const Value&, const Value&)>
AnyExpr with_value(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    const Pixel value = read_operand(scope, scope.options<OperandRef>());
    for (std::size_t c = 0; c < pixel.size(); ++c) pixel[c] = function(cast(pixel[c], value[c].type()), value[c]);
    return to_elements(pixel, scope.format().type);
  });
  return draft.finish(draft.add_operand("value", arguments["value"]));
}

std::vector<Descriptor> steps() {
  return {
      {"threshold",
       "Replaces each element that is less (or greater) than the value. Complex elements are tested by magnitude.",
       {value_parameter,
        {"when", "which elements are replaced", {}, std::span(when_names).first(4)},
        {"replacement", "what they become; by default the value", "auto"}},
       {"nppiThreshold", "nppiThreshold_GT", "nppiThreshold_LT", "nppiThreshold_GTVal", "nppiThreshold_LTVal",
        "nppiThreshold_Val", "nppiFusedAbsDiff_Threshold_GTVal", "nppsThreshold", "nppsThreshold_GT",
        "nppsThreshold_LT", "nppsThreshold_GTVal", "nppsThreshold_LTVal"},
       threshold,
       {.complex = true}},
      {"clamp",
       "Replaces the elements below low and those above high.",
       {{"low", value_parameter.summary},
        {"high", "likewise"},
        {"below", "what low elements become; by default low", "auto"},
        {"above", "what high elements become; by default high", "auto"}},
       {"nppiThreshold_LTValGTVal"},
       clamp},
      {"compare",
       "A one-channel u8 mask: 255 where every channel passes, else 0.",
       {value_parameter,
        {"when", "the test", {}, when_names},
        {"tolerance", "the largest difference that counts as equal; by default none", "auto"}},
       {"nppiCompare", "nppiCompareC", "nppiCompareEqualEps", "nppiCompareEqualEpsC"},
       compare},
      {"binarize", "1 above the value, else 0, in the input's type.", {value_parameter}, {}, with_value<binary_level>},
      {"minimum",
       "The lesser of each element and the value. NaN loses to a number.",
       {value_parameter},
       {"nppiMinEvery", "nppsMinEvery"},
       with_value<ir::min>},
      {"maximum",
       "The greater of each element and the value. NaN loses to a number.",
       {value_parameter},
       {"nppiMaxEvery", "nppsMaxEvery"},
       with_value<ir::max>},
  };
}

const Family family("Comparison", steps);

}  // namespace
}  // namespace onepass::ops
