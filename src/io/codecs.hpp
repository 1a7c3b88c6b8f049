// File formats, between bytes and dense arrays on the host.
#pragma once

#include <onepass/io.hpp>

#include "base/fail.hpp"
#include "base/file.hpp"

namespace onepass::io {

/// Dense and zeroed, in the CPU's pool, so that the CPU device takes it without a copy.
struct HostArray {
  explicit HostArray(const Shape& of);
  /// On the stream's device.
  Array on(const Stream& stream) const;

  Shape shape;
  Array memory;
  std::span<std::byte> data;
};

HostArray download(const Array& array, const Stream& stream);

/// Throws if the pictures are over the pixel limit. Several are a batch.
Shape picture_shape(Type type, Size size, int channels, const ReadOptions& options, i64 count = 1);

/// From 1 to 8. `exif` runs from its TIFF header on, and may be empty.
int orientation_in(Bytes exif);
/// A view that shows a stored picture upright.
Array upright_view(const Array& stored, int orientation);
Shape upright_shape(Shape stored, int orientation);
/// Copies the stored rows from `top` on to their place in the upright picture. Both are on the CPU.
void place_upright(const Array& rows, i64 top, int orientation, const Array& picture);
HostArray upright(HostArray stored, int orientation);

struct JpegHeader {
  /// As stored, with CMYK as RGB.
  Shape shape;
  int orientation;
  /// Gray or YCbCr with the usual subsampling, in one Huffman-coded scan whose end is in the file.
  bool plain;
};
JpegHeader inspect_jpeg(Bytes file, const ReadOptions& options);
/// Throws if `decode_jpeg` would for a plain file, at a fraction of its cost.
void verify_jpeg(Bytes file);
bool is_jpeg(Bytes file);

HostArray decode_jpeg(Bytes file, const ReadOptions& options);
HostArray decode_png(Bytes file, const ReadOptions& options);
HostArray decode_tiff(Bytes bytes, const ReadOptions& options);
HostArray decode_npy(Bytes file);

// The pictures are packed, and RGB if they have colour.
std::vector<std::byte> encode_jpeg(const HostArray& picture, int quality);
std::vector<std::byte> encode_png(const HostArray& picture);
std::vector<std::byte> encode_tiff(const HostArray& pages);
/// What comes before the data.
std::string npy_header(const Shape& shape);

/// Puts `name` in front of any error.
template <class Action>
auto naming(std::string_view name, const Action& action) try {
  return action();
} catch (const Error& error) {
  fail("{}: {}", name, error.what());
}

}  // namespace onepass::io
