// Flood fill: the component of the seed.
#include <algorithm>
#include <cmath>
#include <onepass/steps/regions.hpp>

#include "ops/families.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

enum FloodSlot { x_slot, y_slot };

struct FloodSpec {
  FloodRange range;
  u8 connectivity;
  OperandRef low;
  OperandRef high;
};

Value is_seed(Scope& scope) {
  return equal(scope.x(), scope.number(x_slot, Scalar::i32)) & equal(scope.y(), scope.number(y_slot, Scalar::i32));
}

/// Whether every channel is in range. An absolute range ignores `centre`.
Value in_range(Scope& scope, const Pixel& pixel, const Pixel& centre) {
  const auto spec = scope.options<FloodSpec>();
  const Pixel low = read_operand(scope, spec.low);
  const Pixel high = read_operand(scope, spec.high);
  const Type type = scope.format(0).type;
  const Scalar wide = type == Type::i64 ? Scalar::i128 : std::max({ir::real_of(type), low[0].type(), high[0].type()});
  Value all;
  for (std::size_t c = 0; c < pixel.size(); ++c) {
    const Value value = cast(pixel[c], wide);
    Value least = cast(low[c], wide);
    Value most = cast(high[c], wide);
    if (spec.range != FloodRange::absolute) {
      least = cast(centre[c], wide) - least;
      most = cast(centre[c], wide) + most;
    }
    const Value inside = (value >= least) & (value <= most);
    all = c == 0 ? inside : all & inside;
  }
  return all;
}

Pixel in_range_links(Scope& scope) {
  const Pixel seed = scope.read(0, scope.number(x_slot, Scalar::i32), scope.number(y_slot, Scalar::i32));
  return adjacent_links(scope, scope.options<FloodSpec>().connectivity, in_range(scope, scope.read(0), seed),
                        is_seed(scope));
}

Pixel similar_links(Scope& scope) {
  return encode_links(scope, scope.options<FloodSpec>().connectivity, true, is_seed(scope), [&](int dx, int dy) {
    return in_range(scope, tapped_pixel(scope, dx, dy), tapped_pixel(scope, 0, 0));
  });
}

void check_range(FloodRange range, const Operand& low, const Operand& high) {
  if (range == FloodRange::neighbour && (low.array || high.array || low.numbers != high.numbers))
    fail("expected low and high to be the same numbers when the range is a neighbour's");
  for (std::size_t c = 0; c < std::max(low.numbers.size(), high.numbers.size()); ++c) {
    const auto at = [&](const Operand& bound, double otherwise) {
      return bound.numbers.empty() ? otherwise : static_cast<double>(bound.numbers[c % bound.numbers.size()]);
    };
    if (range == FloodRange::absolute && !(at(low, -HUGE_VAL) <= at(high, HUGE_VAL)))
      fail("expected low to be at most high, got {} and {}", at(low, -HUGE_VAL), at(high, HUGE_VAL));
    if (range != FloodRange::absolute && !(at(low, 0) >= 0 && at(high, 0) >= 0))
      fail("expected low and high to be distances of 0 or more, got {} and {}", at(low, 0), at(high, 0));
  }
}

AnyExpr flood_mask(const AnyExpr& input, const Arguments& arguments) {
  require_indexable(input.shape());
  const auto range = arguments.choice<FloodRange>("range");
  check_range(range, arguments["low"], arguments["high"]);
  Draft draft = range == FloodRange::neighbour ? draft_links(arguments.step(), input, similar_links)
                                               : Draft(arguments.step(), Kind::map, input, in_range_links);
  draft.node.shape = image_for(input, Type::u8);
  draft.add_number(arguments.integer("x", 0, input.shape().width - 1));
  draft.add_number(arguments.integer("y", 0, input.shape().height - 1));
  const FloodSpec spec{range, connectivity_of(arguments), draft.add_operand("low", arguments["low"]),
                       draft.add_operand("high", arguments["high"])};
  return mask_marked(arguments.step(), draft.finish(spec));
}

AnyExpr painted(const AnyExpr& image, const AnyExpr& mask, const Operand& colour) {
  return image | AnyChain("fill", {{"value", colour}}) | AnyChain("where", {{"mask", mask}, {"otherwise", image}});
}

AnyExpr flood_fill(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr mask = flood_mask(input, arguments);
  AnyExpr filled = painted(input, mask, arguments["value"]);
  if (!arguments.has("boundary")) return filled;
  return painted(filled, mask | AnyChain("boundaries", {{"connectivity", 8}}), arguments["boundary"]);
}

constexpr std::array<std::string_view, 3> range_names{"seed", "absolute", "neighbour"};

std::vector<Descriptor> steps() {
  const std::vector<Parameter> region{
      {"x", "the seed's column"},
      {"y", "the seed's row"},
      {"low", "how far below the seed or the neighbour a pixel may be, or its least value", "0"},
      {"high", "likewise above", "0"},
      {"range", "what low and high are measured from", "seed", range_names},
      connectivity_parameter};
  std::vector<Parameter> fill = region;
  fill.insert(fill.begin() + 2, {"value", "the new colour"});
  fill.push_back({"boundary", "a colour for the region's outermost pixels; none by default", "auto"});
  return {
      {"flood_mask", "A u8 mask: 255 at the pixels in range that are connected to the seed.", region, {}, flood_mask},
      {"flood_fill",
       "Paints the pixels in range that are connected to the seed.",
       fill,
       {"nppiFloodFill", "nppiFloodFillBoundary", "nppiFloodFillRange", "nppiFloodFillRangeBoundary",
        "nppiFloodFillGradient", "nppiFloodFillGradientBoundary"},
       flood_fill},
  };
}

const Family family("Regions", steps);

}  // namespace
}  // namespace onepass::ops
