#include <algorithm>
#include <cmath>

#include "base/element.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/border.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

AnyExpr copy(const AnyExpr& input, const Arguments& arguments) {
  return graph::copy_of(input, input.shape(), arguments.step());
}

template <bool planar>
AnyExpr rearrange(const AnyExpr& input, const Arguments& arguments) {
  Shape shape = input.shape();
  if (shape.form != Form::image) fail("expected an image, got {}", to_string(shape));
  shape.planar = planar;
  return graph::copy_of(input, shape, arguments.step());
}

Pixel convert_formula(Scope& scope) {
  const auto scaling = scope.options<Scaling>();
  const Type from = scope.format(0).type;
  const Type to = scope.format().type;
  // The product with 2^-scale must not be rounded before the result is.
  Scalar exact = ir::carrier_of(from);
  if (scaling.direction != Scaling::Direction::none) {
    if (is_integer(to) && !is_real(exact)) {
      exact = from == Type::i64 || scaling.direction == Scaling::Direction::up ? Scalar::i128 : Scalar::i64;
    } else if (to == Type::f64 || !is_real(exact)) {
      exact = Scalar::f64;
    }
  }
  Pixel pixel = scope.read(0);
  for (Value& value : pixel) value = scaled(scope, scaling, cast(value, exact));
  return pixel;
}

AnyExpr convert(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, convert_formula);
  draft.node.shape.type = arguments.choice<Type>("type");
  return draft.finish(add_scaling(draft, arguments, arguments.choice<Rounding>("rounding")));
}

std::array<double, 2> range_of(const Arguments& arguments, std::string_view name, Type type) {
  if (!arguments.has(name)) {
    return is_integer(type)
               ? std::array<double, 2>{static_cast<double>(lowest_of(type)), static_cast<double>(highest_of(type))}
               : std::array{0.0, 1.0};
  }
  const auto range = arguments.real_pair(name);
  if (!std::isnormal(range[1] - range[0])) fail("expected {} to be two different numbers, such as [0,255]", name);
  return range;
}

Pixel scale_range_formula(Scope& scope) {
  enum Slot { from_slot, factor_slot, to_slot };
  const Type type = scope.format().type;
  const Scalar real = std::max(ir::real_of(scope.format(0).type), ir::real_of(type));
  Pixel pixel = scope.read(0);
  for (Value& value : pixel) {
    value = fma(cast(value, real) - scope.number(from_slot, real), scope.number(factor_slot, real),
                scope.number(to_slot, real));
  }
  return to_elements(pixel, type);
}

AnyExpr scale_range(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, scale_range_formula);
  if (arguments.has("type")) draft.node.shape.type = arguments.choice<Type>("type");
  const auto from = range_of(arguments, "source", input.shape().type);
  const auto to = range_of(arguments, "target", draft.node.shape.type);
  draft.node.numbers = {from[0], (to[1] - to[0]) / (from[1] - from[0]), to[0]};
  return draft.finish();
}

AnyExpr fill(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    return to_elements(read_operand(scope, scope.options<OperandRef>()), scope.format().type);
  });
  return draft.finish(add_colour(draft, arguments["value"]));
}

struct NormalizeSpec {
  OperandRef mean;
  OperandRef stddev;
};

Pixel normalize_formula(Scope& scope) {
  const auto spec = scope.options<NormalizeSpec>();
  const Pixel pixel = scope.read(0);
  const Pixel mean = read_operand(scope, spec.mean);
  const Pixel stddev = read_operand(scope, spec.stddev);
  return per_channel(scope.format().channels, [&](int c) {
    return to_element((pixel[c] - mean[c]) * (1 / stddev[c - c % parts_of(scope.format())]), scope.format().type);
  });
}

AnyExpr normalize(const AnyExpr& input, const Arguments& arguments) {
  const Operand& stddev = arguments["stddev"];
  if (std::ranges::count(stddev.numbers, 0) != 0) fail("expected a stddev other than 0");
  if (input.shape().complex && (stddev.array ? stddev.array.shape().complex : stddev.numbers.size() != 1)) {
    fail("expected stddev to be one real number or a real constant, as the input is complex");
  }
  Draft draft(arguments.step(), Kind::map, as_floats(input), normalize_formula);
  return draft.finish(NormalizeSpec{draft.add_operand("mean", arguments["mean"]), draft.add_operand("stddev", stddev)});
}

std::vector<Descriptor> steps() {
  return {
      {"copy", "Copies the input.", {}, {"nppiCopy", "nppsCopy"}, copy, moves_pixels},
      {"fill",
       "The input's shape, with one value throughout.",
       {{"value", "a number, one per channel or a constant"}},
       {"nppiSet", "nppsSet", "nppsZero"},
       fill,
       moves_pixels},
      {"convert",
       "Changes the element type: rounded half to even, saturated, NaN to the integer 0, and not rescaled.",
       {{"type", "the new element type", {}, type_names}, scale_parameter, rounding_parameter},
       {"nppiConvert", "nppsConvert"},
       convert,
       moves_pixels},
      {"scale_range",
       "Maps one range of values linearly onto another. By default a range is an integer type's own, or 0 to 1.",
       {{"type", "the new element type; by default the input's", "auto", type_names},
        {"source", "two values of the input", "auto"},
        {"target", "what they become", "auto"}},
       {"nppiScale"},
       scale_range,
       {.sees_alpha = true}},
      {"normalize",
       "(input - mean) / stddev. Integers up to 16 bits give f32, and wider ones f64.",
       {{"mean", "a number, one per channel or a constant"}, {"stddev", "likewise"}},
       {"nppsNormalize"},
       normalize,
       {.complex = true}},
      {"planar", "Stores one plane per channel: c,h,w.", {}, {}, rearrange<true>, moves_pixels},
      {"packed", "Stores each pixel's channels together: h,w,c.", {}, {}, rearrange<false>, moves_pixels},
  };
}

const Family family("Conversion", steps);

}  // namespace
}  // namespace onepass::ops
