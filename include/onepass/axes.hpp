// Shapes as the n-dimensional arrays of other libraries. An axis has a letter: n for items, c for channels, h for rows
// and w for columns. Link onepass::io for these.
#pragma once

#include <onepass/shape.hpp>
#include <span>
#include <string>
#include <vector>

namespace onepass {

struct Axes {
  /// Outermost first, as in "nhwc".
  std::string names;
  std::vector<i64> extents;
  /// Only f32 and f64 have complex types elsewhere. Other complex elements show as twice the channels.
  bool complex = false;
};

Axes axes_of(const Shape& shape);

/// By the number of extents: none, "w", "hw", "hwc" or "nhwc".
std::string_view usual_axes(std::size_t count);

/// `format` gives the type and whether it is complex. `names` is "", "c", "w", "wc", "hw", "hwc" or "chw", after an "n"
/// for a batch.
Shape shape_of(const Format& format, std::span<const i64> extents, std::string_view names);

}  // namespace onepass
