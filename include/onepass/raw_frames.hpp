// Video frames with no header, one after another, as ffmpeg's `-f rawvideo` has them. Link onepass::io for these.
#pragma once

#include <iosfwd>
#include <onepass/array.hpp>
#include <optional>

namespace onepass {

/// `pixel_format` is one of ffmpeg's names, such as rgb24 or nv12. A subsampled planar frame is one gray image with the
/// chroma rows below the luma. Throws a SyntaxError that lists the names if this one is unknown.
Shape raw_frame_shape(std::string_view pixel_format, Size size);

/// Nothing at the end of the input. Part of a frame is an error.
std::optional<Array> read_raw_frame(std::istream& input, const Shape& shape, const Stream& stream);

/// Waits for the array, and writes its elements densely.
void write_raw_frame(std::ostream& output, const Array& frame, const Stream& stream);

}  // namespace onepass
