// Geometry on the host: the matrices that warps take, and where they send things. Pixel centres are at integers.
#pragma once

#include <array>
#include <onepass/steps/geometry.hpp>
#include <vector>

namespace onepass {

/// x, then y.
using Coordinates = std::array<double, 2>;
using Quad = std::array<Coordinates, 4>;
/// Two rows of three for an affine map, or three for a perspective one.
using WarpMatrix = std::vector<std::vector<double>>;

struct Bounds {
  Coordinates low;
  Coordinates high;
};

/// The centres of the corner pixels, clockwise from the top left.
Quad corners_of(const Rect& rect);
Bounds bounds_of(const Quad& quad);
Coordinates warped(const Coordinates& point, const WarpMatrix& matrix);
Quad warped(const Quad& quad, const WarpMatrix& matrix);

/// Turns anticlockwise about `center`, and then shifts. Multiples of 90 degrees are exact.
WarpMatrix rotation_matrix(double degrees, const Coordinates& center = {}, const Coordinates& shift = {});
/// Maps the first three corners of one quad to those of another. Throws if three lie on a line.
WarpMatrix affine_between(const Quad& from, const Quad& to);
/// Likewise for all four corners.
WarpMatrix perspective_between(const Quad& from, const Quad& to);
/// Throws if the matrix is singular.
WarpMatrix inverse_of(const WarpMatrix& matrix);

/// Where `resize_by` puts a rectangle of the source, to the nearest pixel.
Rect resized_rect(const Rect& rect, const Coordinates& factor, const Coordinates& shift = {});

/// What `resize_by` needs to make one tile of its result from a crop of the source.
struct TileSource {
  Rect crop;
  Coordinates shift;
};

TileSource tile_source(Size source, const Rect& tile, const Coordinates& factor, const Coordinates& shift = {},
                       Interpolation interpolation = Interpolation::linear, bool antialias = false);

}  // namespace onepass
