// Functions of one element. Integers are computed in floats, and rounded once.
#include <numbers>

#include "ir/functions.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

using Function = Value (*)(const Value&);

Pixel cast_all(Pixel pixel, Scalar real) {
  for (Value& value : pixel) value = cast(value, real);
  return pixel;
}

struct Spec {
  Scaling scaling;
  Scalar real;
};

/// `compute` maps a pixel of floats to another.
template <Pixel (*compute)(Scope&, Pixel), bool logarithm = false>
AnyExpr with_scale(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    const auto spec = scope.options<Spec>();
    Pixel pixel = compute(scope, cast_all(scope.read(0), spec.real));
    for (Value& value : pixel) value = scaled(scope, spec.scaling, value);
    return pixel;
  });
  const Type type = input.shape().type;
  // An integer's logarithm then has at most 16 bits, for which f32 is enough.
  const bool short_result = logarithm && is_integer(type) && arguments.real("scale") >= -8;
  return draft.finish(Spec{add_scaling(draft, arguments), short_result ? Scalar::f32 : ir::real_of(type)});
}

template <Function function>
Pixel each(Scope&, Pixel pixel) {
  for (Value& value : pixel) value = function(value);
  return pixel;
}

Value decibels(const Value& power) { return log(power) * (10 / std::numbers::ln10_v<Number>); }

Pixel roots(Scope& scope, Pixel pixel) {
  if (!scope.format().complex) return each<ir::sqrt>(scope, pixel);
  for (std::size_t c = 0; c < pixel.size(); c += 2) {
    const Value real = pixel[c];
    const Value imaginary = pixel[c + 1];
    // The larger part involves no cancellation, and the other follows from it.
    const Value larger = sqrt(hypot(real, imaginary) * 0.5 + abs(real) * 0.5);
    const Value smaller = select(equal(larger, 0), 0, abs(imaginary) / (larger * 2));
    pixel[c] = select(real < 0, smaller, larger);
    pixel[c + 1] = copy_sign(select(real < 0, larger, smaller), imaginary);
  }
  return pixel;
}

Value negated(const Value& value) { return -value; }

/// For changes of sign, which are exact.
template <Function function>
AnyExpr sign_change(const AnyExpr& input, const Arguments& arguments) {
  const auto formula = [](Scope& scope) {
    Pixel pixel = scope.read(0);
    for (Value& value : pixel) value = function(widened(value));
    return to_elements(pixel, scope.format().type);
  };
  return Draft(arguments.step(), Kind::map, input, formula).finish();
}

template <Value (*function)(const Value&, const Value&)>
AnyExpr with_value(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    const Scalar real = ir::real_of(scope.format().type);
    const Pixel pixel = cast_all(scope.read(0), real);
    const Pixel value = cast_all(read_operand(scope, scope.options<OperandRef>()), real);
    return per_channel(scope.format().channels,
                       [&](int c) { return to_element(function(pixel[c], value[c]), scope.format().type); });
  });
  return draft.finish(draft.add_operand("value", arguments["value"]));
}

AnyExpr round(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    if (is_integer(scope.format().type)) return pixel;
    for (Value& value : pixel) value = copy_sign(to_whole(value, scope.options<Rounding>()), value);
    return pixel;
  });
  return draft.finish(arguments.choice<Rounding>("rounding"));
}

Pixel weighted_formula(Scope& scope) {
  const auto [value_ref, weight_ref] = scope.options<std::array<OperandRef, 2>>();
  const Pixel pixel = scope.read(0);
  const Pixel value = read_operand(scope, value_ref);
  const Pixel weight = read_operand(scope, weight_ref);
  return per_channel(scope.format().channels, [&](int c) {
    return to_element(fma(value[c], weight[c], pixel[c] * (1 - weight[c])), scope.format().type);
  });
}

AnyExpr add_weighted(const AnyExpr& input, const Arguments& arguments) {
  const Type real = real_type(input.shape().type);
  Draft draft(arguments.step(), Kind::map, converted(input, real), weighted_formula);
  draft.node.shape.type = input.shape().type;
  return draft.finish(std::array{draft.add_operand("value", converted(arguments["value"], real)),
                                 draft.add_operand("weight", converted(arguments["weight"], real))});
}

std::vector<Descriptor> steps() {
  const std::vector<Parameter> scale{scale_parameter};
  constexpr Traits complex{.complex = true};
  return {
      {"abs", "The absolute value, saturated.", {}, {"nppiAbs", "nppsAbs"}, sign_change<ir::abs>},
      {"negate", "Changes the sign, and saturates.", {}, {}, sign_change<negated>, complex},
      {"round", "Rounds floats to whole numbers, and keeps their type.", {rounding_parameter}, {}, round, complex},
      {"sqrt", "The square root.", scale, {"nppiSqrt", "nppsSqrt"}, with_scale<roots>, complex},
      {"cbrt", "The cube root.", scale, {"nppsCubrt"}, with_scale<each<ir::cbrt>>},
      {"exp", "e to the power of the input.", scale, {"nppiExp", "nppsExp"}, with_scale<each<ir::exp>>},
      {"log", "The natural logarithm.", scale, {"nppiLn", "nppsLn"}, with_scale<each<ir::log>, true>},
      {"decibels", "Ten times the decimal logarithm.", scale, {"npps10Log10"}, with_scale<each<decibels>, true>},
      {"sin", "The sine of an angle in radians.", scale, {}, with_scale<each<ir::sin>>},
      {"cos", "The cosine of an angle in radians.", scale, {}, with_scale<each<ir::cos>>},
      {"atan", "The inverse tangent, in radians.", scale, {"nppsArctan"}, with_scale<each<ir::atan>>},
      {"atan2", "The angle of the point (value, input), in radians.", {value_parameter}, {}, with_value<ir::atan2>},
      {"pow", "The input to the power of the value.", {value_parameter}, {}, with_value<ir::pow>},
      {"add_weighted",
       "input * (1 - weight) + value * weight: a blend, or a running average. Arrays may have any type.",
       {value_parameter, {"weight", "likewise; 1 gives the value alone"}},
       {"nppiAddWeighted"},
       add_weighted},
  };
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops
