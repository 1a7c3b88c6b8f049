// Premultiplication and Porter-Duff compositing. An alpha runs from 0 to an integer type's maximum, or to 1.
#include <algorithm>
#include <onepass/steps/alpha.hpp>
#include <onepass/steps/compare.hpp>

#include "base/element.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/kept_alpha.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 6> mode_names{"over", "in", "out", "atop", "xor", "plus"};
constexpr std::array<std::string_view, 3> colour_names{"straight", "premultiplied", "to_premultiplied"};

/// An operand, or else each pixel's last channel.
struct AlphaRef {
  bool given = false;
  OperandRef operand = {};
};

AlphaRef add_alpha(Draft& draft, std::string_view name, const Operand& alpha) {
  const Shape& shape = draft.node.shape;
  if (alpha.empty()) {
    if (shape.channels % 2 != 0) fail("expected 2 or 4 channels, or the argument alpha; got {}", to_string(shape));
    return {};
  }
  for (const Number number : alpha.numbers) {
    if (!(number >= 0 && number <= white_of(shape.type))) {
      fail("expected {} to be from 0 to {}, got {}", name, static_cast<i64>(white_of(shape.type)),
           static_cast<double>(number));
    }
  }
  return {true, draft.add_operand(name, alpha)};
}

struct Layer {
  Pixel colours;
  /// For each channel, in the units of the elements.
  Pixel alphas;
};

Layer layer_of(Scope& scope, const Pixel& pixel, AlphaRef alpha) {
  const Scalar real = ir::real_of(scope.format().type);
  Layer layer{pixel, alpha.given ? read_operand(scope, alpha.operand) : Pixel(pixel.size(), pixel.back())};
  for (Pixel* values : {&layer.colours, &layer.alphas}) {
    for (Value& value : *values) value = cast(value, real);
  }
  return layer;
}

Value over_alpha(const Value& colour, const Value& alpha) { return select(equal(alpha, 0), 0, colour * (1 / alpha)); }

template <bool multiplies>
Pixel premultiply_formula(Scope& scope) {
  const auto alpha = scope.options<AlphaRef>();
  const Type type = scope.format().type;
  Pixel pixel = scope.read(0);
  const auto [colours, alphas] = layer_of(scope, pixel, alpha);
  for (std::size_t c = 0; c < pixel.size() - (alpha.given ? 0 : 1); ++c) {
    const Value share = alphas[c] * (1 / white_of(type));
    pixel[c] = to_element(multiplies ? colours[c] * share : over_alpha(colours[c], share), type);
  }
  return pixel;
}

template <bool multiplies>
AnyExpr premultiply(const AnyExpr& input, const Arguments& arguments) {
  if (input.shape().keeps_alpha && arguments.has("alpha")) {
    return with_alpha_of(input, premultiply<multiplies>(without_alpha(input), arguments));
  }
  Draft draft(arguments.step(), Kind::map, input, premultiply_formula<multiplies>);
  return draft.finish(add_alpha(draft, "alpha", arguments["alpha"]));
}

struct CompositeSpec {
  Composite mode;
  AlphaColours colours;
  OperandRef background = {};
  AlphaRef alpha = {};
  AlphaRef background_alpha = {};
};

/// How much of the input and of the background shows, given their alphas from 0 to 1.
std::array<Value, 2> shares(Composite mode, const Value& front, const Value& back) {
  const Value none = Value(0).like(front);
  const Value all = Value(1).like(front);
  switch (mode) {
    case Composite::over: return {all, 1 - front};
    case Composite::in: return {back, none};
    case Composite::out: return {1 - back, none};
    case Composite::atop: return {back, 1 - front};
    case Composite::exclusive_or: return {1 - back, 1 - front};
    default: return {all, all};
  }
}

Pixel composite_formula(Scope& scope) {
  const auto spec = scope.options<CompositeSpec>();
  const Type type = scope.format().type;
  const int channels = scope.format().channels;
  const Layer front = layer_of(scope, scope.read(0), spec.alpha);
  const Layer back = layer_of(scope, read_operand(scope, spec.background), spec.background_alpha);
  return per_channel(channels, [&](int c) {
    const Value front_alpha = front.alphas[c] * (1 / white_of(type));
    const Value back_alpha = back.alphas[c] * (1 / white_of(type));
    auto [front_share, back_share] = shares(spec.mode, front_alpha, back_alpha);
    const Value alpha = min(front_alpha * front_share + back_alpha * back_share, 1);
    if (!spec.alpha.given && c == channels - 1) return to_element(alpha * white_of(type), type);
    if (spec.colours != AlphaColours::premultiplied) {
      front_share = front_alpha * front_share;
      back_share = back_alpha * back_share;
    }
    const Value sum = fma(front.colours[c], front_share, back.colours[c] * back_share);
    // A result with no alpha channel lies over black.
    return to_element(spec.colours == AlphaColours::straight && !spec.alpha.given ? over_alpha(sum, alpha) : sum, type);
  });
}

AnyExpr composite(const AnyExpr& input, const Arguments& arguments) {
  const bool given = arguments.has("alpha") || arguments.has("background_alpha");
  if (input.shape().keeps_alpha && given) return with_alpha_of(input, composite(without_alpha(input), arguments));
  Draft draft(arguments.step(), Kind::map, input, composite_formula);
  const auto alpha = [&](std::string_view name) {
    return add_alpha(draft, name, given && !arguments.has(name) ? white_of(input.shape().type) : arguments[name]);
  };
  AnyExpr result = draft.finish(CompositeSpec{
      arguments.choice<Composite>("mode"), arguments.choice<AlphaColours>("colours"),
      draft.add_operand("background", arguments["background"]), alpha("alpha"), alpha("background_alpha")});
  if (!arguments.has("key")) return result;
  const AnyChain unkeyed =
      AnyChain("compare", {{"value", arguments["key"]}, {"when", When::equal}}) | AnyChain("bit_not");
  return result | AnyChain("where", {{"mask", input | unkeyed}, {"otherwise", arguments["background"]}});
}

std::vector<Descriptor> steps() {
  const Parameter alpha{"alpha", "a number, a constant or an array; by default the last of 2 or 4 channels", "auto"};
  constexpr Traits sees_alpha{.sees_alpha = true};
  return {
      {"premultiply",
       "Multiplies the colours by alpha.",
       {alpha},
       {"nppiAlphaPremul", "nppiAlphaPremulC"},
       premultiply<true>,
       sees_alpha},
      {"unpremultiply",
       "Divides the colours by alpha. Where that is 0, so are they.",
       {alpha},
       {},
       premultiply<false>,
       sees_alpha},
      {"composite",
       "Lays the input over a background, or joins them by another Porter-Duff rule.",
       {{"background", value_parameter.summary},
        {"mode", "the rule", "over", mode_names},
        {"colours", "how the inputs and the result store colours; the last takes straight inputs", "straight",
         colour_names},
        alpha,
        {"background_alpha", "likewise. If only one of the two is given, the other layer is opaque", "auto"},
        {"key", "a colour of the input that shows the background unchanged; by default none", "auto"}},
       {"nppiAlphaComp", "nppiAlphaCompC", "nppiAlphaCompColorKey"},
       composite,
       sees_alpha},
  };
}

const Family family("Alpha", steps);

}  // namespace
}  // namespace onepass::ops
