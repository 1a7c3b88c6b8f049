#pragma once

#include <onepass/shape.hpp>

namespace onepass {

/// Throws unless the shape is well formed and within the size limits.
void check_shape(const Shape& shape);
/// Throws unless `rect` lies inside.
void check_inside(const Rect& rect, const Shape& shape);

/// The step in bytes between a row's pixels.
inline int pixel_step(const Format& format) { return size_of(format.type) * (format.planar ? 1 : format.channels); }
inline int plane_count(const Format& format) { return format.planar ? format.channels : 1; }

/// Whether storage of one shape can stand in for the other: unnamed channels match any order.
bool interchangeable(Shape first, Shape second);

}  // namespace onepass
