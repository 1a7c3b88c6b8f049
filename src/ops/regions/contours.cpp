// Ordered contours: of pixels, and between them.
#include "ops/families.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

std::vector<AnyExpr> trace(const AnyExpr& labels, const Arguments& arguments, bool by_pixel) {
  const i64 capacity = arguments.integer("capacity", 1, max_capacity);
  return run_listing(
      arguments.step(), "trace_outlines", {as_labels(labels)},
      {static_cast<Number>(capacity), static_cast<Number>(connectivity_of(arguments)), by_pixel ? 1.0 : 0.0},
      {list_for(labels, Type::i32, capacity + 1), list_for(labels, Type::i32, capacity),
       list_for(labels, Type::u8, capacity), list_for(labels, Type::i32, capacity, by_pixel ? 2 : 3)});
}

AnyExpr contours(const AnyExpr& input, const Arguments& arguments) {
  return bundle_lists(trace(input, arguments, true), {"starts", "labels", "holes", "points"});
}

/// Where the level is crossed, on the way from a pixel above it to the one beyond a side.
Pixel crossing_formula(Scope& scope) {
  const Pixel crack = scope.read(0);
  const Value& side = crack[2];
  const Value step = (side & 2) - 1;
  const Value dx = (side & 1) * step;
  const Value dy = step - dx;
  const Value x = fold(crack[0] + dx, scope.width(1));
  const Value y = fold(crack[1] + dy, scope.height(1));
  const Value inner = cast(scope.read(1, crack[0], crack[1])[0], Scalar::f64);
  const Value outer = cast(scope.read(1, x, y)[0], Scalar::f64);
  const Value share = select(side < 0, 0, clamp((inner - scope.number(0, Scalar::f64)) / (inner - outer), 0, 1));
  const auto between = [&](const Value& from, const Value& to) {
    return cast(cast(from, Scalar::f64) + cast(to - from, Scalar::f64) * share, Scalar::f32);
  };
  return {between(crack[0], x), between(crack[1], y)};
}

AnyExpr subpixel_contours(const AnyExpr& input, const Arguments& arguments) {
  require_one_channel(input.shape());
  const double level = arguments.real("level");
  Draft above(arguments.step(), Kind::map, input, [](Scope& scope) {
    const Value value = cast(scope.read(0)[0], Scalar::f64);
    return Pixel{select(value > scope.number(0, Scalar::f64), scope.constant(Scalar::i32, 1), 0)};
  });
  above.node.shape.type = Type::i32;
  above.add_number(level);
  const std::vector<AnyExpr> traced = trace(above.finish(), arguments, false);
  Draft points(arguments.step(), Kind::map, traced.back(), crossing_formula);
  points.node.shape.type = Type::f32;
  points.set_channels(2, Order::unnamed);
  points.add_input(input);
  points.add_number(level);
  return bundle_lists({traced[0], traced[1], traced[2], traced[4], points.finish()}, {"starts", "holes", "points"});
}

std::vector<Descriptor> steps() {
  const Parameter capacity{"capacity", "the most points of all contours together"};
  return {
      {"contours",
       "From labels or a mask, each boundary's pixels in order: count, overflow, starts, labels, holes, points.",
       {capacity, connectivity_parameter},
       {"nppiCompressedMarkerLabelsUFContoursGenerateGeometryLists",
        "nppiCompressedMarkerLabelsUFGetContoursBlockSegmentListSize",
        "nppiCompressedMarkerLabelsUFGetGeometryListsSize"},
       contours},
      {"subpixel_contours",
       "Closed lines at a level, by marching squares: count, overflow, starts, holes, points.",
       {{"level", "the lines go round the pixels above this"}, capacity, connectivity_parameter},
       {"nppiContoursImageMarchingSquaresInterpolation"},
       subpixel_contours},
  };
}

const Family family("Regions", steps);

}  // namespace
}  // namespace onepass::ops
