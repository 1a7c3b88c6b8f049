// The watershed by steepest descent; see algorithms/basins.hpp.
#include <onepass/steps/regions.hpp>

#include "algorithms/basins.hpp"
#include "base/element.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {
using algorithms::neighbour_dx;
using algorithms::neighbour_dy;
using algorithms::neighbours;

/// A pixel's flow is the neighbour that it drains to, or this plus a bit for each neighbour of its own height.
constexpr int flat_flow = 256;

Pixel flow_formula(Scope& scope) {
  // The min makes NaN the highest value.
  const auto height = [&](int dx, int dy) { return min(scope.tap(0, dx, dy), highest_of(scope.format(0).type)); };
  const Value own = height(0, 0);
  Value flat = scope.constant(Scalar::f32, flat_flow);
  Value lowest;
  Value direction;
  for (int k = 0; k < neighbours; ++k) {
    if (scope.options<WindowSpec>().mode == 4 && neighbour_dx(k) != 0 && neighbour_dy(k) != 0) continue;
    const Value other = height(neighbour_dx(k), neighbour_dy(k));
    const Value index = scope.constant(Scalar::f32, k);
    flat = flat + value_if(scope, equal(other, own), 1 << k);
    direction = lowest.is_literal() ? index : select(other < lowest, index, direction);
    lowest = lowest.is_literal() ? other : min(other, lowest);
  }
  return {select(lowest < own, direction, flat)};
}

Pixel flow_links(Scope& scope) {
  const Value own = scope.tap(0, 0, 0);
  const Pixel links = encode_links(scope, scope.options<u8>(), true, false, [&](int dx, int dy) {
    const int k = 3 * (dy + 1) + dx + 1;
    const Value other = scope.tap(0, dx, dy);
    return equal(own, k) | equal(other, neighbours - 1 - k) | (min(own, other) >= flat_flow);
  });
  return {links[0] + value_if(scope, own >= flat_flow, 1 << algorithms::flat_bit), clamp(own - flat_flow, 0, 255)};
}

/// Each pixel's label, or the raster index of its basin's minimum.
AnyExpr basins(const AnyExpr& input, const Arguments& arguments, bool by_minima) {
  require_indexable(input.shape());
  require_one_channel(input.shape());
  const u8 connectivity = connectivity_of(arguments);
  Draft draft = draft_window({}, input, {3, 3}, flow_formula);
  draft.node.shape = image_for(input, Type::i16);
  const AnyExpr flows =
      draft.finish(WindowSpec{add_border(draft, Border::constant, highest_of(input.shape().type)), connectivity});
  Draft links = draft_links(arguments.step(), flows, flow_links);
  links.set_channels(2, Order::unnamed);
  links.node.shape.planar = true;
  return run_algorithm(arguments.step(), "find_basins", {links.finish(connectivity)}, {by_minima ? 1.0 : 0.0},
                       {image_for(input, Type::i32)})[0];
}

AnyExpr watershed(const AnyExpr& input, const Arguments& arguments) { return basins(input, arguments, false); }

Pixel segments_formula(Scope& scope) {
  const auto style = scope.options<SegmentBoundary>();
  const Type type = scope.format().type;
  const Value minimum = assume(scope.read(1)[0], 0, max_indexed_pixels);
  const Value row = minimum / scope.width();
  const Value level = scope.read(0, minimum - row * scope.width(), row)[0];
  if (style == SegmentBoundary::none) return {level};
  const Value inner = equal(minimum, scope.read(1, fold(scope.x() - 1, scope.width()), scope.y())[0]) &
                      equal(minimum, scope.read(1, scope.x(), fold(scope.y() - 1, scope.height()))[0]);
  const Number brightest = white_of(type);
  const Value black = Value(0).like(level);
  const Value white = Value(brightest).like(level);
  switch (style) {
    case SegmentBoundary::black: return {select(inner, level, black)};
    case SegmentBoundary::white: return {select(inner, level, white)};
    case SegmentBoundary::contrast:
      return {select(inner, level, select(level > (is_integer(type) ? std::floor(brightest / 2) : 0.5), black, white))};
    default: return {select(inner, white, black)};
  }
}

AnyExpr watershed_segments(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, segments_formula);
  draft.add_input(basins(input, arguments, true));
  return draft.finish(arguments.choice<SegmentBoundary>("boundary"));
}

constexpr std::array<std::string_view, 5> boundary_names{"none", "black", "white", "contrast", "only"};

std::vector<Descriptor> steps() {
  return {
      {"watershed",
       "The basin that each pixel drains to, as i32 labels 1 to n in raster order: one for each regional minimum.",
       {connectivity_parameter},
       {},
       watershed},
      {"watershed_segments",
       "Each basin of the watershed, filled with its least value.",
       {connectivity_parameter, {"boundary", "the lines between basins", "none", boundary_names}},
       {"nppiSegmentWatershed"},
       watershed_segments},
  };
}

const Family family("Regions", steps);

}  // namespace
}  // namespace onepass::ops
