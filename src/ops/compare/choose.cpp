// Steps that take each pixel from the input or from somewhere else.
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

constexpr int mask_input = 1;

Pixel where_formula(Scope& scope) {
  const Format& format = scope.format();
  const Pixel pixel = scope.read(0);
  const Pixel mask = scope.read(mask_input);
  const Pixel otherwise = read_operand(scope, scope.options<OperandRef>());
  return per_channel(format.channels, [&](int c) {
    return select(!equal(mask[c / parts_of(format) % mask.size()], 0), pixel[c], to_element(otherwise[c], format.type));
  });
}

AnyExpr where(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr mask = arguments.array("mask");
  const Shape& shape = mask.shape();
  if (shape.complex || (shape.channels != 1 && shape.channels != channels_of(input.shape()))) {
    fail("expected a real mask with one channel or the input's {}, got {}", channels_of(input.shape()),
         to_string(shape));
  }
  Draft draft(arguments.step(), Kind::map, input, where_formula);
  add_same_size(draft, "mask", mask);
  return draft.finish(draft.add_operand("otherwise", arguments["otherwise"]));
}

AnyExpr color_key(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    const auto [key_ref, replacement_ref] = scope.options<std::array<OperandRef, 2>>();
    Pixel pixel = scope.read(0);
    const Pixel key = read_operand(scope, key_ref);
    const Pixel replacement = to_elements(read_operand(scope, replacement_ref), scope.format().type);
    Value keyed = scope.constant(Scalar::boolean, 1);
    for (std::size_t c = 0; c < pixel.size(); ++c) keyed = keyed & equal(cast(pixel[c], key[c].type()), key[c]);
    for (std::size_t c = 0; c < pixel.size(); ++c) pixel[c] = select(keyed, replacement[c], pixel[c]);
    return pixel;
  });
  return draft.finish(std::array{draft.add_operand("key", arguments["key"]),
                                 draft.add_operand("replacement", arguments["replacement"])});
}

std::vector<Descriptor> steps() {
  return {
      {"where",
       "The input where the mask is not 0. With the destination as `otherwise`, this is a masked write.",
       {{"mask", "an array of any type, with one channel or the input's"}, {"otherwise", value_parameter.summary, "0"}},
       {},
       where,
       moves_pixels},
      {"color_key",
       "Replaces the pixels whose channels all equal the key.",
       {{"key", "a number, one per channel or a constant"}, {"replacement", value_parameter.summary}},
       {"nppiCompColorKey"},
       color_key},
  };
}

const Family family("Comparison", steps);

}  // namespace
}  // namespace onepass::ops
