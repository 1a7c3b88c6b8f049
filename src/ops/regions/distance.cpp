// Distances to the nearest site.
#include <cmath>

#include "algorithms/nearest_sites.hpp"
#include "ops/families.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

struct Nearest {
  AnyExpr distance;
  AnyExpr offset;
};

Nearest nearest_zero(std::string_view step, const AnyExpr& input, int sets = 1) {
  const Shape& shape = input.shape();
  require_image(shape);
  const Type offset = shape.width + shape.height <= algorithms::short_offset_span ? Type::i16 : Type::i32;
  const std::vector<AnyExpr> results =
      run_algorithm(step, "find_nearest_sites", {as_mask(input)}, {static_cast<Number>(sets)},
                    {image_for(input, Type::f32), image_for(input, offset, 2)});
  return {results[0], results[1]};
}

AnyExpr distance_transform(const AnyExpr& input, const Arguments& arguments) {
  return nearest_zero(arguments.step(), input).distance;
}

struct Site {
  Value dx;
  Value dy;
  Value found;
};

Site read_site(Scope& scope, int input) {
  const Pixel offset = scope.read(input);
  const Value dy = cast(offset[1], Scalar::i32);
  return {cast(offset[0], Scalar::i32), dy, dy < scope.height()};
}

template <bool relative>
AnyExpr site_image(std::string_view step, const AnyExpr& offsets) {
  Draft draft(step, Kind::map, offsets, [](Scope& scope) -> Pixel {
    const auto [dx, dy, found] = read_site(scope, 0);
    if (relative) return {dx, select(found, dy, 0)};
    return {select(found, scope.x() + dx, -1), select(found, scope.y() + dy, -1)};
  });
  draft.node.shape.type = Type::i32;
  return draft.finish();
}

AnyExpr voronoi(const AnyExpr& input, const Arguments& arguments) {
  const auto [distance, offsets] = nearest_zero(arguments.step(), input);
  return graph::make_bundle({{"distance", distance},
                             {"site", site_image<false>(arguments.step(), offsets)},
                             {"offset", site_image<true>(arguments.step(), offsets)}});
}

enum CoverageSlot { low_slot, span_slot };

/// NaN covers nothing.
Value coverage(Scope& scope, const Pixel& pixel) {
  const Scalar real = ir::real_of(scope.format(0).type);
  const Value above = cast(pixel[0], real) - scope.number(low_slot, real);
  const Value span = scope.number(span_slot, real);
  // A GPU divides 0 slowly.
  const Value covers = above > 0;
  return cast(select(covers, clamp(select(covers, above, span) / span, 0, 1), 0), Scalar::f32);
}

/// Its bits are 0 at the pixels that are not full, and at those that are not empty.
Pixel sites_formula(Scope& scope) {
  const Value own = coverage(scope, scope.read(0));
  return {value_if(scope, equal(own, 1), 1) + value_if(scope, equal(own, 0), 2)};
}

Pixel signed_formula(Scope& scope) {
  const Value inside = coverage(scope, scope.read(0)) >= 1;
  const auto [dx, dy, found] = read_site(scope, 1);
  const Value edge = coverage(scope, scope.read(0, scope.x() + dx, fold(scope.y() + dy, scope.height()))) - 0.5;
  const Value across = cast(dx, Scalar::f32);
  const Value down = cast(dy, Scalar::f32);
  const Value distance = select(found, sqrt(fma(across, across, down * down)), HUGE_VAL);
  return {select(inside, edge + distance, edge - distance)};
}

AnyExpr signed_distance(const AnyExpr& input, const Arguments& arguments) {
  require_one_channel(input.shape());
  const double low = arguments.real("low");
  const double high = arguments.real("high");
  if (low >= high) fail("expected low to be below high, got {} and {}", low, high);
  const auto draft_on_coverage = [&](Type type, graph::Formula formula) {
    Draft draft(arguments.step(), Kind::map, input, formula);
    draft.node.shape = image_for(input, type);
    draft.node.numbers = {low, high - low};
    return draft;
  };
  Draft draft = draft_on_coverage(Type::f32, signed_formula);
  draft.add_input(nearest_zero(arguments.step(), draft_on_coverage(Type::u8, sites_formula).finish(), 2).offset);
  return draft.finish();
}

std::vector<Descriptor> steps() {
  return {
      {"distance_transform",
       "The exact Euclidean distance to the nearest zero pixel, as f32. It is infinite if there is none.",
       {},
       {"nppiDistanceTransformPBA"},
       distance_transform},
      {"voronoi",
       "The nearest zero pixel: its distance, its position as site, and the offset to it.",
       {},
       {"nppiDistanceTransformAbsPBA"},
       voronoi},
      {"signed_distance",
       "The f32 distance to a shape's edge, positive inside. Values between low and high cover part of a pixel.",
       {{"low", "pixels up to this are outside", "0"}, {"high", "pixels from this up are inside", "1"}},
       {"nppiSignedDistanceTransformPBA", "nppiSignedDistanceTransformAbsPBA"},
       signed_distance},
  };
}

const Family family("Regions", steps);

}  // namespace
}  // namespace onepass::ops
