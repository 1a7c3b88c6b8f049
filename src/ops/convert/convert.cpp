#include <algorithm>

#include "base/element.hpp"
#include "ops/border.hpp"
#include "ops/families.hpp"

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

AnyExpr converted(std::string_view step, const AnyExpr& input, Type type) {
  Draft draft(step, Kind::map, input, [](Scope& scope) { return to_elements(scope.read(0), scope.format().type); });
  draft.node.shape.type = type;
  return draft.finish();
}

AnyExpr convert(const AnyExpr& input, const Arguments& arguments) {
  return converted(arguments.step(), input, arguments.choice<Type>("type"));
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
  return per_channel(scope.format().channels,
                     [&](int c) { return to_element((pixel[c] - mean[c]) * (1 / stddev[c]), scope.format().type); });
}

AnyExpr normalize(const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  const Type real = size_of(type) <= 2 ? Type::f32 : Type::f64;
  if (std::ranges::count(arguments["stddev"].numbers, 0) != 0) fail("expected a stddev other than 0");
  Draft draft(arguments.step(), Kind::map, is_integer(type) ? converted({}, input, real) : input, normalize_formula);
  return draft.finish(
      NormalizeSpec{draft.add_operand("mean", arguments["mean"]), draft.add_operand("stddev", arguments["stddev"])});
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
       {{"type", "the new element type", {}, type_names}},
       {"nppiConvert", "nppsConvert"},
       convert,
       moves_pixels},
      {"normalize",
       "(input - mean) / stddev. Integers up to 16 bits give f32, and wider ones f64.",
       {{"mean", "a number, one per channel or a constant"}, {"stddev", "likewise"}},
       {},
       normalize},
      {"planar", "Stores one plane per channel: c,h,w.", {}, {}, rearrange<true>, moves_pixels},
      {"packed", "Stores each pixel's channels together: h,w,c.", {}, {}, rearrange<false>, moves_pixels},
  };
}

const Family family("Conversion", steps);

}  // namespace
}  // namespace onepass::ops
