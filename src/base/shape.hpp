#pragma once

#include <onepass/array.hpp>
#include <onepass/shape.hpp>

namespace onepass {

/// Throws unless the shape is well formed and within the size limits.
void check_shape(const Shape& shape);
/// Throws unless `rect` lies inside.
void check_inside(const Rect& rect, const Shape& shape);

/// The step in bytes between a row's pixels.
inline int pixel_step(const Format& format) { return size_of(format.type) * (format.planar ? 1 : format.channels); }
/// Whether a row's elements lie side by side.
inline bool has_runs(const Format& format, const Strides& strides) {
  return strides.gap == 0 && (format.planar || strides.plane == size_of(format.type));
}

/// Whether rows are runs of whole pixels, in order and apart, as copy engines and most algorithms need.
inline bool is_regular(const Shape& shape, const Strides& strides) {
  return has_runs(shape, strides) && strides.row >= shape.width * pixel_step(shape) && strides.item >= 0 &&
         strides.plane >= 0;
}
inline int plane_count(const Format& format) { return format.planar ? format.channels : 1; }

/// Whether storage of one shape can stand in for the other: unnamed channels match any order.
bool interchangeable(Shape first, Shape second);

}  // namespace onepass
