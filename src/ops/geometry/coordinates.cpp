#include <algorithm>
#include <numbers>
#include <onepass/coordinates.hpp>

#include "ops/geometry/resize_weights.hpp"
#include "ops/matrix3.hpp"

namespace onepass {
namespace {
using ops::Matrix3;

Matrix3<> square(const WarpMatrix& rows) {
  const Operand flat = Operand::matrix(rows);
  if (flat.columns != 3 || (rows.size() != 2 && rows.size() != 3)) {
    fail("expected a matrix with 2 or 3 rows of 3, got {} of {}", rows.size(), flat.columns);
  }
  Matrix3<> matrix{0, 0, 0, 0, 0, 0, 0, 0, 1};
  std::ranges::copy(flat.numbers, matrix.begin());
  return matrix;
}

WarpMatrix first_rows(const Matrix3<>& matrix, std::size_t count) {
  WarpMatrix rows(count);
  for (std::size_t k = 0; k < 3 * count; ++k) rows[k / 3].push_back(static_cast<double>(matrix.at(k)));
  return rows;
}

/// Maps the three unit vectors to the first three corners, and for a perspective map their sum to the fourth.
Matrix3<> basis_of(const Quad& quad, bool perspective) {
  Matrix3<> basis{quad[0][0], quad[1][0], quad[2][0], quad[0][1], quad[1][1], quad[2][1], 1, 1, 1};
  const std::optional<Matrix3<>> inverse = ops::try_inverse(basis);
  const std::array<Number, 3> shares =
      inverse && perspective ? ops::applied(*inverse, {quad[3][0], quad[3][1], 1}) : std::array<Number, 3>{1, 1, 1};
  if (!inverse || !std::ranges::all_of(shares, [](Number share) { return std::abs(share) > 1e-12; })) {
    fail("expected finite corners, no three of them on a line");
  }
  for (std::size_t k = 0; k < basis.size(); ++k) basis.at(k) *= shares.at(k % 3);
  return basis;
}

WarpMatrix between(const Quad& from, const Quad& to, bool perspective) {
  const Matrix3<> back = ops::inverted(basis_of(from, perspective));
  const Matrix3<> forth = basis_of(to, perspective);
  Matrix3<> product{};
  for (std::size_t column = 0; column < 3; ++column) {
    const auto entries = ops::applied(forth, {back.at(column), back.at(3 + column), back.at(6 + column)});
    for (std::size_t row = 0; row < 3; ++row) product.at(3 * row + column) = entries.at(row);
  }
  const Number scale = perspective && std::abs(product[8]) > 1e-9 ? product[8] : 1;
  for (Number& entry : product) entry /= scale;
  return first_rows(product, perspective ? 3 : 2);
}

void check_scaling(const Coordinates& factor, const Coordinates& shift) {
  for (std::size_t k = 0; k < 2; ++k) {
    if (!(factor.at(k) >= 0.5 / max_image_side && factor.at(k) <= max_image_side &&
          std::abs(shift.at(k)) <= max_image_side)) {
      fail("expected a factor above 0, and it and the shift within {}; got {} and {}", max_image_side, factor.at(k),
           shift.at(k));
    }
  }
}

}  // namespace

Quad corners_of(const Rect& rect) {
  const auto left = static_cast<double>(rect.x);
  const auto top = static_cast<double>(rect.y);
  const double right = left + static_cast<double>(rect.width) - 1;
  const double bottom = top + static_cast<double>(rect.height) - 1;
  return {{{left, top}, {right, top}, {right, bottom}, {left, bottom}}};
}

Bounds bounds_of(const Quad& quad) {
  const auto [left, right] = std::minmax({quad[0][0], quad[1][0], quad[2][0], quad[3][0]});
  const auto [top, bottom] = std::minmax({quad[0][1], quad[1][1], quad[2][1], quad[3][1]});
  return {{left, top}, {right, bottom}};
}

Coordinates warped(const Coordinates& point, const WarpMatrix& matrix) {
  const auto [x, y, w] = ops::applied(square(matrix), {point[0], point[1], 1});
  return {static_cast<double>(x / w), static_cast<double>(y / w)};
}

Quad warped(const Quad& quad, const WarpMatrix& matrix) {
  return {warped(quad[0], matrix), warped(quad[1], matrix), warped(quad[2], matrix), warped(quad[3], matrix)};
}

WarpMatrix rotation_matrix(double degrees, const Coordinates& center, const Coordinates& shift) {
  const double radians = std::remainder(degrees, 360) * std::numbers::pi / 180;
  const auto settled = [&](double value) { return std::remainder(degrees, 90) == 0 ? std::rint(value) : value; };
  const double cosine = settled(std::cos(radians));
  const double sine = settled(std::sin(radians));
  const auto [x, y] = center;
  return {{cosine, sine, x - cosine * x - sine * y + shift[0]}, {-sine, cosine, y + sine * x - cosine * y + shift[1]}};
}

WarpMatrix affine_between(const Quad& from, const Quad& to) { return between(from, to, false); }
WarpMatrix perspective_between(const Quad& from, const Quad& to) { return between(from, to, true); }
WarpMatrix inverse_of(const WarpMatrix& matrix) { return first_rows(ops::inverted(square(matrix)), matrix.size()); }

Rect resized_rect(const Rect& rect, const Coordinates& factor, const Coordinates& shift) {
  check_scaling(factor, shift);
  const auto scaled = [&](i64 value, std::size_t axis, double added) {
    return std::llround(static_cast<double>(value) * factor.at(axis) + added);
  };
  return {scaled(rect.x, 0, shift[0]), scaled(rect.y, 1, shift[1]), scaled(rect.width, 0, 0),
          scaled(rect.height, 1, 0)};
}

TileSource tile_source(Size source, const Rect& tile, const Coordinates& factor, const Coordinates& shift,
                       Interpolation interpolation, bool antialias) {
  check_scaling(factor, shift);
  if (std::min({source.width, source.height, tile.width, tile.height}) < 1)
    fail("expected a source and a tile with pixels");
  const auto axis = [&](std::size_t k, i64 side, i64 start, i64 length) {
    const ops::Sampling sampling = ops::sampling_by(factor.at(k), shift.at(k));
    const bool widens = antialias || interpolation == Interpolation::area;
    // At least a whole step, so that the crop leaves `resize_by` a pixel.
    const Number radius =
        std::max(sampling.step, ops::radius_of(interpolation) * (widens ? std::max<Number>(sampling.step, 1) : 1));
    const auto pixel = [&](Number index, Number margin) {
      return std::llround(std::clamp<Number>(index * sampling.step + sampling.offset + margin, 0, side - 1));
    };
    const i64 first = pixel(start, -radius - 1);
    const i64 count = pixel(Number{1} * start + length - 1, radius + 1) - first + 1;
    return std::tuple(first, count,
                      shift.at(k) + static_cast<double>(first) * factor.at(k) - static_cast<double>(start));
  };
  const auto [x, width, across] = axis(0, source.width, tile.x, tile.width);
  const auto [y, height, down] = axis(1, source.height, tile.y, tile.height);
  return {{x, y, width, height}, {across, down}};
}

}  // namespace onepass
