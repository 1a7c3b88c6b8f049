// The planes of a frame that a step reads, found among its input and its arguments.
#pragma once

#include <onepass/yuv_format.hpp>

#include "base/math.hpp"
#include "ops/arguments.hpp"

namespace onepass::ops {

inline Size chroma_size(const YuvLayout& layout, Size size) {
  return {ceil_div(size.width, 1 << layout.shift_x), ceil_div(size.height, 1 << layout.shift_y)};
}

/// In the order of memory.
inline std::string_view plane_name(const YuvLayout& layout, int plane) {
  if (plane == 0) return "y";
  return layout.planes() == 2 ? "chroma" : (plane == 1) != layout.v_first ? "u" : "v";
}

/// In a contiguous frame, 2^this rows of a chroma plane fill one row of the array.
inline int chroma_rows_shift(const YuvLayout& layout) { return layout.shift_x - (layout.planes() == 2 ? 1 : 0); }

/// The height of one array that holds all the planes. Throws if they do not fill its rows.
i64 contiguous_rows(const YuvLayout& layout, Size size);

struct SourceFrame {
  YuvFormat format;
  /// One array that holds them all, if the frame is contiguous.
  std::vector<AnyExpr> planes;
  Size size;

  const Shape& shape() const { return planes[0].shape(); }
  bool is_contiguous() const { return std::ssize(planes) < layout_of(format).planes(); }
};

/// `chroma` is empty, or has the planes after the first in the order of memory. A `width` of 0 is all that rows hold.
SourceFrame checked_frame(YuvFormat format, const AnyExpr& first, const std::vector<AnyExpr>& chroma, i64 width = 0);
/// From an input with parts, or from an array and the arguments `chroma`, `u`, `v` and `width`.
SourceFrame source_frame(YuvFormat format, const AnyExpr& input, const Arguments& arguments);

}  // namespace onepass::ops
