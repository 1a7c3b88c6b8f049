// warp_affine, warp_perspective and remap.
#include "ops/geometry/warp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/families.hpp"
#include "ops/geometry/interpolate.hpp"
#include "ops/matrix3.hpp"

namespace onepass::ops {
namespace {

/// Where a warp's matrix is. In an array it has rows of its own, or lies along the row of its item.
enum class Held : u8 { as_numbers, as_image, as_row };

struct Spec {
  Interpolation interpolation;
  BorderRef border = {};
  /// The float that positions are computed in.
  Scalar coordinates = Scalar::f32;
  bool perspective = false;
  Held held = Held::as_numbers;
  /// Whether the formula inverts the matrix.
  bool inverts = false;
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

/// From the destination to the source.
Matrix3<Value> warp_matrix(Scope& scope) {
  const auto spec = scope.options<Spec>();
  Matrix3<Value> matrix;
  for (int k = 0; k < 9; ++k) {
    Value& entry = matrix.at(k);
    if (k >= 6 && !spec.perspective) {
      entry = scope.constant(spec.coordinates, k == 8 ? 1 : 0);
    } else if (spec.held == Held::as_numbers) {
      entry = scope.number(k, spec.coordinates);
    } else if (spec.held == Held::as_image) {
      entry = cast(scope.read(1, k % 3, k / 3)[0], spec.coordinates);
    } else {
      const int channels = scope.format(1).channels;
      entry = cast(scope.read(1, k / channels, fold(scope.item(), scope.height(1)))[k % channels], spec.coordinates);
    }
  }
  if (!spec.inverts) return matrix;
  // A singular matrix gives infinities and NaN, which lie outside the image.
  Matrix3<Value> inverse = adjugate_of(matrix);
  const Value scale = 1 / determinant_of(matrix, inverse);
  for (Value& entry : inverse) entry = entry * scale;
  return inverse;
}

Pixel warp_formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const Matrix3<Value> matrix = warp_matrix(scope);
  const auto row = [&](std::size_t first) {
    return fma(cast(scope.x(), spec.coordinates), matrix.at(first),
               fma(cast(scope.y(), spec.coordinates), matrix.at(first + 1), matrix.at(first + 2)));
  };
  return spec.perspective ? sample(scope, row(0) / row(6), row(3) / row(6)) : sample(scope, row(0), row(3));
}

Held add_matrices(Draft& draft, const AnyExpr& matrices, i64 rows) {
  const Shape& shape = matrices.shape();
  const bool as_image = shape.channels == 1 && shape.size() == Size{3, rows};
  if (shape.complex || (!as_image && (shape.batched || shape.width * shape.channels != 3 * rows))) {
    fail("expected matrix to be an array with {} rows of 3, a batch of those, or a row of {} for each item; got {}",
         rows, 3 * rows, to_string(shape));
  }
  Shape& result = draft.node.shape;
  if (as_image ? shape.batched : shape.height != 1) {
    const i64 items = as_image ? shape.items : shape.height;
    if (result.batched && result.items != items)
      fail("expected a matrix for each of {} items, got {}", result.items, items);
    result.form = Form::image;
    result.batched = true;
    result.items = items;
  }
  draft.add_input(matrices);
  return as_image ? Held::as_image : Held::as_row;
}

AnyExpr warp_with(const AnyExpr& input, const Arguments& arguments, const Operand& matrix, Size size, Spec spec) {
  const Shape& shape = input.shape();
  Draft draft(arguments.step(), Kind::map, input, warp_formula);
  draft.resize(size);
  if (matrix.array) {
    spec.held = add_matrices(draft, as_array(matrix.array), spec.perspective ? 3 : 2);
  } else {
    Matrix3<> numbers{0, 0, 0, 0, 0, 0, 0, 0, 1};
    std::ranges::copy(matrix.numbers, numbers.begin());
    if (std::exchange(spec.inverts, false)) numbers = inverted(numbers);
    draft.node.numbers.assign(numbers.begin(), numbers.end());
  }
  // Up to this size an f32 position is within 1/1000 of a pixel, which 8 bits do not show.
  constexpr i64 f32_side = 8192;
  const bool coarse =
      size_of(shape.type) == 1 && std::max({shape.width, shape.height, size.width, size.height}) <= f32_side;
  spec.coordinates = coarse ? Scalar::f32 : Scalar::f64;
  spec.border = add_border(draft, arguments);
  return draft.finish(spec);
}

template <bool perspective>
AnyExpr warp(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const i64 rows = perspective ? 3 : 2;
  const Size given = arguments["matrix"].array ? Size{3, rows} : arguments.matrix_size("matrix");
  if (given != Size{3, rows} && given != Size{3 * rows, 1}) {
    fail("expected a matrix with {} rows of 3, got {} of {}", rows, given.height, given.width);
  }
  return warp_with(input, arguments, arguments["matrix"], result_size(arguments, input.shape().size()),
                   {.interpolation = arguments.choice<Interpolation>("interpolation"),
                    .perspective = perspective,
                    .inverts = !arguments.choice<bool>("inverse")});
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
  return with_sampling(
      {{"matrix", matrix}, {"inverse", "the matrix maps the destination to the source", "false", flag_names}});
}

std::vector<Descriptor> steps() {
  return {
      {"warp_affine",
       "Maps the source to the destination by a 2x3 matrix, with pixel centres at integers.",
       warp_parameters("2 rows of 3, as numbers or an array; a batch of arrays has one for each item"),
       {"nppiWarpAffine", "nppiWarpAffineBack", "nppiWarpAffineInit", "nppiGetAffineBound", "nppiGetAffineQuad"},
       warp<false>,
       moves_pixels},
      {"warp_perspective",
       "Maps the source to the destination by a 3x3 matrix, with pixel centres at integers.",
       warp_parameters("3 rows of 3, as numbers or an array; a batch of arrays has one for each item"),
       {"nppiWarpPerspective", "nppiWarpPerspectiveBack", "nppiWarpPerspectiveInit", "nppiGetPerspectiveBound",
        "nppiGetPerspectiveQuad"},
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

std::vector<Parameter> with_sampling(std::vector<Parameter> parameters, std::string_view border) {
  parameters.insert(parameters.end(), {{"width", "of the result; the input's by default", "auto"},
                                       {"height", "of the result; the input's by default", "auto"},
                                       point_interpolation_parameter,
                                       border_parameter(border),
                                       border_value_parameter});
  return parameters;
}

Size result_size(const Arguments& arguments, Size otherwise) {
  const auto side = [&](std::string_view name, i64 own) {
    return arguments.has(name) ? arguments.integer(name, 1, max_image_side) : own;
  };
  return {side("width", otherwise.width), side("height", otherwise.height)};
}

AnyExpr warp_by(const AnyExpr& input, const Arguments& arguments, const WarpMatrix& matrix, Size size) {
  const Operand back = Operand::matrix(inverse_of(matrix));
  Spec spec{.interpolation = arguments.choice<Interpolation>("interpolation"), .perspective = matrix.size() == 3};
  // Whole positions, as in a quarter turn, need no blending.
  const auto whole = [](Number entry) { return entry == std::rint(entry); };
  if (spec.interpolation == Interpolation::linear && !spec.perspective && std::ranges::all_of(back.numbers, whole)) {
    spec.interpolation = Interpolation::nearest;
  }
  return warp_with(input, arguments, back, size, spec);
}

}  // namespace onepass::ops
