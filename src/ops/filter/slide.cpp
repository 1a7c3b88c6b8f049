#include "ops/filter/slide.hpp"

namespace onepass::ops {
namespace {

Type total_type(Type type, const Window& window, Slide slide) {
  if (!is_integer(type)) return real_type(type);
  if (!adds(slide)) return type;
  // Half the area is added to round a mean.
  return (highest_of(type) - lowest_of(type) + 1) * window.area() < 0x1p31 ? Type::i32 : Type::i64;
}

}  // namespace

bool prefers_sliding(const Shape& input, Size size) {
  constexpr i64 most_fused_taps = 16;
  return !is_unrolled(size) ||
         (is_integer(input.type) && size_of(input.type) <= 2 && size.width + size.height > most_fused_taps);
}

StoredOutside stored_outside(const AnyExpr& input, const Outside& outside) {
  if (outside.border != Border::constant) return {outside.border, {}};
  Draft draft({}, Kind::map, input, [](Scope& scope) {
    return to_elements(read_operand(scope, scope.options<OperandRef>()), scope.format().type);
  });
  Shape& shape = draft.node.shape;
  shape.form = Form::constant;
  shape.width = shape.height = 1;
  shape.planar = false;
  return {outside.border, draft.finish(add_colour(draft, outside.value))};
}

graph::Node opaque_filter(std::string_view step, const AnyExpr& input, const Window& window,
                          const StoredOutside& outside) {
  const auto [left, right, above, below] = window.reach;
  graph::Node node{.shape = input.shape(), .step = step, .inputs = {input.node()}, .halo = window.reach};
  for (const int extent : {left, right, above, below}) node.numbers.push_back(extent);
  if (outside.colour) node.inputs.push_back(outside.colour.node());
  return node;
}

AnyExpr slid(std::string_view step, const AnyExpr& input, const Window& window, const StoredOutside& outside,
             Slide slide, Type type) {
  if (adds(slide) && input.shape().type == Type::i64) {
    const StoredOutside real{outside.border, outside.colour ? converted(outside.colour, Type::f64) : AnyExpr()};
    return converted(slid(step, converted(input, Type::f64), window, real, slide, Type::f64), type);
  }
  const Type total = total_type(input.shape().type, window, slide);
  graph::Node node = opaque_filter(step, input, window, outside);
  node.algorithm = "slide";
  node.options.set(SlideSpec{slide, static_cast<u8>(outside.border), static_cast<u8>(total)});
  // The algorithm rounds a sum to f32 or f64 itself, and leaves saturation to a later step.
  Shape shape = input.shape();
  if (slide == Slide::sum) shape.type = type == Type::f32 || type == Type::f64 ? type : total;
  return converted(graph::make_opaque(std::move(node), {shape})[0], type);
}

}  // namespace onepass::ops
