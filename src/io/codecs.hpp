// File formats, between bytes and dense arrays on the host.
#pragma once

#include <onepass/io.hpp>

#include "base/file.hpp"

namespace onepass::io {

struct HostArray {
  Shape shape;
  std::vector<std::byte> data;
};

/// Room for a decoded picture, once its size has passed the limit.
HostArray make_picture(Type type, Size size, int channels, const ReadOptions& options);
/// Turns the picture as its EXIF data says. `tiff` is that data from its TIFF header on, and may be empty.
HostArray upright(HostArray picture, Bytes tiff);

HostArray decode_jpeg(Bytes file, const ReadOptions& options);
HostArray decode_png(Bytes file, const ReadOptions& options);
HostArray decode_npy(Bytes file);

// The pictures are packed, and RGB if they have colour.
std::vector<std::byte> encode_jpeg(const HostArray& picture);
std::vector<std::byte> encode_png(const HostArray& picture);
/// What comes before the data.
std::string npy_header(const Shape& shape);

}  // namespace onepass::io
