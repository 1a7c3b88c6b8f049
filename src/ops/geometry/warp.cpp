// warp_affine, warp_perspective and remap.
#include <algorithm>
#include <cmath>

#include "ops/border.hpp"
#include "ops/families.hpp"
#include "ops/geometry/interpolate.hpp"

namespace onepass::ops {
namespace {

using Matrix = std::array<Number, 9>;

struct Spec {
  Interpolation interpolation;
  BorderRef border;
  /// The float that positions are computed in.
  Scalar coordinates = Scalar::f32;
  bool perspective = false;
};

Pixel sample(Scope& scope, const Value& x, const Value& y) {
  const auto spec = scope.options<Spec>();
  const Type type = scope.format().type;
  const Taps columns = taps_at(spec.interpolation, x, type);
  const Taps rows = taps_at(spec.interpolation, y, type);
  return interpolate(type, columns, rows, [&](const Value& column, const Value& row) {
    return read_bordered(scope, spec.border, column, row);
  });
}

Pixel warp_formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const auto row = [&](int index) {
    const auto entry = [&](int column) { return scope.number(3 * index + column, spec.coordinates); };
    return fma(cast(scope.x(), spec.coordinates), entry(0), fma(cast(scope.y(), spec.coordinates), entry(1), entry(2)));
  };
  return spec.perspective ? sample(scope, row(0) / row(2), row(1) / row(2)) : sample(scope, row(0), row(1));
}

Matrix inverted(const Matrix& m) {
  Matrix adjugate{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const auto at = [&](int down, int across) { return m.at((row + down) % 3 * 3 + (column + across) % 3); };
      adjugate.at(3 * column + row) = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    }
  }
  const Number determinant = m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6];
  const Number scale = std::abs(m[0] * adjugate[0]) + std::abs(m[1] * adjugate[3]) + std::abs(m[2] * adjugate[6]);
  if (std::abs(determinant) <= 1e-14 * scale) fail("expected a matrix that can be inverted, got a singular one");
  for (Number& entry : adjugate) entry /= determinant;
  return adjugate;
}

template <bool perspective>
AnyExpr warp(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  require_image(shape);
  const Size given = arguments.matrix_size("matrix");
  const i64 rows = perspective ? 3 : 2;
  if (given != Size{3, rows} && given != Size{3 * rows, 1}) {
    fail("expected a matrix with {} rows of 3, got {} of {}", rows, given.height, given.width);
  }
  Matrix matrix{0, 0, 0, 0, 0, 0, 0, 0, 1};
  std::ranges::copy(arguments["matrix"].numbers, matrix.begin());
  if (!arguments.choice<bool>("inverse")) matrix = inverted(matrix);

  const auto side = [&](std::string_view name, i64 own) {
    return arguments.has(name) ? arguments.integer(name, 1, max_image_side) : own;
  };
  const Size size{side("width", shape.width), side("height", shape.height)};
  Draft draft(arguments.step(), Kind::map, input, warp_formula);
  draft.resize(size);
  draft.node.numbers.assign(matrix.begin(), matrix.end());
  // Up to this size an f32 position is within 1/1000 of a pixel, which 8 bits do not show.
  constexpr i64 f32_side = 8192;
  const bool coarse =
      size_of(shape.type) == 1 && std::max({shape.width, shape.height, size.width, size.height}) <= f32_side;
  return draft.finish(Spec{arguments.choice<Interpolation>("interpolation"), add_border(draft, arguments),
                           coarse ? Scalar::f32 : Scalar::f64, perspective});
}

Pixel remap_formula(Scope& scope) {
  const auto position = [&](int map) { return cast(scope.read(map)[0], ir::real_of(scope.format(map).type)); };
  const Value x = position(1);
  return sample(scope, x, position(2));
}

AnyExpr remap(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  Draft draft(arguments.step(), Kind::map, input, remap_formula);
  const Size size = arguments.array("x").shape().size();
  for (const std::string_view name : {"x", "y"}) {
    const AnyExpr map = arguments.array(name);
    require_image(map.shape());
    require_same_items(name, map.shape(), input.shape());
    if (map.shape().channels != 1 || map.shape().size() != size) {
      fail("expected {} to be a {}x{} map with one channel, got {}", name, size.width, size.height,
           to_string(map.shape()));
    }
    draft.add_input(map);
  }
  draft.resize(size);
  return draft.finish(Spec{arguments.choice<Interpolation>("interpolation"), add_border(draft, arguments)});
}

std::vector<Parameter> warp_parameters(std::string_view matrix) {
  return {{"matrix", matrix},
          {"width", "of the result; the input's by default", "auto"},
          {"height", "of the result; the input's by default", "auto"},
          {"inverse", "the matrix maps the destination to the source", "false", flag_names},
          point_interpolation_parameter,
          border_parameter("constant"),
          border_value_parameter};
}

std::vector<Descriptor> steps() {
  return {
      {"warp_affine",
       "Maps the source to the destination by a 2x3 matrix, with pixel centres at integers.",
       warp_parameters("2 rows of 3"),
       {"nppiWarpAffine", "nppiWarpAffineBack"},
       warp<false>,
       moves_pixels},
      {"warp_perspective",
       "Maps the source to the destination by a 3x3 matrix, with pixel centres at integers.",
       warp_parameters("3 rows of 3"),
       {"nppiWarpPerspective", "nppiWarpPerspectiveBack"},
       warp<true>,
       moves_pixels},
      {"remap",
       "Samples the input at the positions in two maps, which give the result its size.",
       {{"x", "an array of source columns"},
        {"y", "an array of source rows"},
        point_interpolation_parameter,
        border_parameter("constant"),
        border_value_parameter},
       {"nppiRemap"},
       remap,
       moves_pixels},
  };
}

const Family family("Geometry", steps);

}  // namespace
}  // namespace onepass::ops
