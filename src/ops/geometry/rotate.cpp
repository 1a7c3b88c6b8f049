// Warps whose matrix the step works out: rotate, warp_quad and copy_subpixel.
#include <cmath>

#include "ops/families.hpp"
#include "ops/geometry/interpolate.hpp"
#include "ops/geometry/warp.hpp"

namespace onepass::ops {
namespace {

Coordinates centre_of(Size size) {
  return {static_cast<double>(size.width - 1) / 2, static_cast<double>(size.height - 1) / 2};
}

/// The least size that holds the whole turned picture.
Size expanded(Size size, double degrees) {
  const WarpMatrix turn = rotation_matrix(degrees);
  const auto side = [&](const std::vector<double>& row) {
    return static_cast<i64>(std::ceil(std::abs(row[0]) * static_cast<double>(size.width) +
                                      std::abs(row[1]) * static_cast<double>(size.height)));
  };
  return {side(turn[0]), side(turn[1])};
}

AnyExpr rotate(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const Size own = input.shape().size();
  const double degrees = arguments.real("angle");
  const bool expand = arguments.choice<bool>("expand");
  if (expand && arguments.has("center")) fail("expand centres the picture, so it takes no center");
  const Size size = result_size(arguments, expand ? expanded(own, degrees) : own);
  const Coordinates center = arguments.has("center") ? arguments.real_pair("center") : centre_of(own);
  const Coordinates target = arguments.has("center") ? center : centre_of(size);
  const auto [x, y] = arguments.real_pair("shift");
  return warp_by(input, arguments,
                 rotation_matrix(degrees, center, {x + target[0] - center[0], y + target[1] - center[1]}), size);
}

AnyExpr warp_quad(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const Size size = result_size(arguments, input.shape().size());
  i64 corners = 0;
  const auto quad = [&](std::string_view name, Size whole) {
    Quad points = corners_of({0, 0, whole.width, whole.height});
    if (!arguments.has(name)) return points;
    const Size given = arguments.matrix_size(name);
    if (given.width != 2 || (given.height != 3 && given.height != 4)) {
      fail("expected {} to be 3 or 4 rows of x, y; got {} of {}", name, given.height, given.width);
    }
    if (corners != 0 && corners != given.height)
      fail("expected as many corners in to as in from ({}), got {}", corners, given.height);
    corners = given.height;
    for (i64 k = 0; k < 2 * corners; ++k) points.at(k / 2).at(k % 2) = static_cast<double>(arguments[name].numbers[k]);
    return points;
  };
  const Quad from = quad("from", input.shape().size());
  const Quad to = quad("to", size);
  if (corners == 0) fail("expected the corners in from, in to, or in both");
  return warp_by(input, arguments, corners == 3 ? affine_between(from, to) : perspective_between(from, to), size);
}

struct ShiftSpec {
  Interpolation interpolation;
  BorderRef border;
};

/// All pixels have the same weights, and read whole runs of the source.
Pixel subpixel_formula(Scope& scope) {
  const auto spec = scope.options<ShiftSpec>();
  const Type type = scope.format().type;
  const auto axis = [&](int slot, const Value& coordinate) {
    const Value whole = assume(scope.number(slot, Scalar::i32), -max_image_side, max_image_side + 1);
    Taps taps = spec.interpolation == Interpolation::nearest
                    ? Taps{{whole}, {}}
                    : taps_around(spec.interpolation, whole, scope.number(slot + 1, ir::real_of(type)));
    for (Value& position : taps.positions) position = coordinate + position;
    return taps;
  };
  const Taps columns = axis(0, scope.x());
  return interpolate(type, columns, axis(2, scope.y()),
                     [&](const Value& x, const Value& y) { return read_bordered(scope, spec.border, x, y); });
}

AnyExpr copy_subpixel(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const auto interpolation = arguments.choice<Interpolation>("interpolation");
  Draft draft(arguments.step(), Kind::map, input, subpixel_formula);
  draft.resize(result_size(arguments, input.shape().size()));
  for (const std::string_view name : {"x", "y"}) {
    const double offset = arguments.real(name);
    if (std::abs(offset) > max_image_side)
      fail("expected {} to be within {} of 0, got {}", name, max_image_side, offset);
    const double whole = std::floor(offset + (interpolation == Interpolation::nearest ? 0.5 : 0));
    draft.add_number(whole);
    draft.add_number(offset - whole);
  }
  return draft.finish(ShiftSpec{interpolation, add_border(draft, arguments)});
}

std::vector<Descriptor> steps() {
  return {
      {"rotate",
       "Turns the picture anticlockwise, and then shifts it.",
       with_sampling(
           {{"angle", "in degrees"},
            {"center", "[x,y], which stays in place; by default the input's centre goes to the result's", "auto"},
            {"shift", "[x,y]", "0"},
            {"expand", "makes the result just large enough for the whole picture", "false", flag_names}}),
       {"nppiRotate", "nppiGetRotateBound", "nppiGetRotateQuad"},
       rotate,
       moves_pixels},
      {"warp_quad",
       "The warp that maps three corners to three (affine), or four to four (perspective).",
       with_sampling(
           {{"from", "rows of x, y in the input; by default its corner pixels, clockwise from the top left", "auto"},
            {"to", "rows of x, y in the result; by default its corner pixels", "auto"}}),
       {"nppiWarpAffineQuad", "nppiWarpPerspectiveQuad", "nppiGetAffineTransform", "nppiGetPerspectiveTransform"},
       warp_quad,
       moves_pixels},
      {"copy_subpixel",
       "A copy that starts between pixels.",
       with_sampling({{"x", "the source column of the first pixel", "0"}, {"y", "its source row", "0"}}, "replicate"),
       {"nppiCopySubpix"},
       copy_subpixel,
       moves_pixels},
  };
}

const Family family("Geometry", steps);

}  // namespace
}  // namespace onepass::ops
