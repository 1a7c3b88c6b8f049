#include <cmath>

#include "algorithms/rings.hpp"
#include "ops/families.hpp"
#include "ops/statistics/reduction.hpp"

namespace onepass::ops {
namespace {

constexpr i64 max_rings = 1 << 20;

/// Solves the ellipse's equation for x.
algorithms::Rings rings_of(std::array<double, 2> center, double ratio, double angle) {
  const double sine = std::sin(angle);
  const double cosine = std::cos(angle);
  const double squeeze = 1 / (ratio * ratio) - 1;
  const double xx = 1 + squeeze * sine * sine;
  return {center[0], center[1], squeeze * sine * cosine / xx, 1 / xx, (1 + squeeze) / (xx * xx)};
}

AnyExpr radial_profile(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  require_image(shape);
  const double ratio = arguments.real("ratio");
  if (ratio < 1e-3 || ratio > 1e3) fail("expected a ratio from 0.001 to 1000, got {}", ratio);
  const std::array<double, 2> center = arguments.has("center") ? arguments.real_pair("center")
                                                               : std::array{static_cast<double>(shape.width - 1) / 2,
                                                                            static_cast<double>(shape.height - 1) / 2};
  const algorithms::Rings rings = rings_of(center, ratio, arguments.real("angle"));

  Draft draft(arguments.step(), Kind::opaque, input, nullptr);
  if (const AnyExpr mask = statistic_mask(shape, arguments)) draft.add_input(mask);
  draft.node.algorithm = "radial_profile";
  draft.node.any_strides = true;
  draft.node.numbers = {rings.x, rings.y, rings.slant, rings.by_radius, rings.by_row};
  Shape values = shape;
  values.type = Type::f64;
  values.form = Form::vector;
  values.planar = false;
  values.width = arguments.integer("rings", 1, max_rings);
  values.height = 1;
  Shape counts = values;
  counts.type = Type::i64;
  const std::vector<AnyExpr> parts = graph::make_opaque(std::move(draft.node), {counts, values, values});
  return graph::make_bundle({{"count", parts[0]}, {"mean", parts[1]}, {"stddev", parts[2]}});
}

std::vector<Descriptor> steps() {
  return {{"radial_profile",
           "Vectors with an entry for each ring around a point: count, mean, stddev. A pixel's ring is its distance, "
           "rounded.",
           {{"rings", "how many"},
            {"center", "[x,y], which may lie outside; the image's centre by default", "auto"},
            {"ratio", "how far the rings are stretched along their axis", "1"},
            {"angle", "of that axis, in radians clockwise from the vertical", "0"},
            statistic_mask_parameter},
           {"nppiCircularRadialProfile", "nppiEllipticalRadialProfile"},
           radial_profile}};
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
