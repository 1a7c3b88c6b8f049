// JPEG, PNG, TIFF and NPY files. Link onepass::io for these.
#pragma once

#include <onepass/storage.hpp>
#include <string>

namespace onepass {

struct ReadOptions {
  /// A picture with more pixels is refused before it is decoded.
  i64 max_pixels = i64{1} << 30;
  /// If set, a JPEG is decoded at the smallest of 1/8, 1/4, 1/2 or full size that is at least this large when upright.
  Size draft = {};
};

struct WriteOptions {
  /// For JPEG, from 1 to 100.
  int quality = 95;
};

/// The format comes from the content. Images are upright and at their stored depth: gray, gray and alpha, RGB or RGBA.
/// An NPY file holds n; h,w; h,w,c; or n,h,w,c. A TIFF's pages are a batch.
Array read_array(const std::string& path, const Stream& stream, ReadOptions options = {});
/// Likewise, from a file's bytes.
Array decode_array(std::span<const std::byte> file, const Stream& stream, ReadOptions options = {});

/// The format comes from the extension. Waits for the array, and replaces `path` only once the new file is whole.
void write_array(const std::string& path, const Array& array, const Stream& stream, WriteOptions options = {});
/// The bytes of such a file. `format` is an extension, such as "png".
std::vector<std::byte> encode_array(const Array& array, std::string_view format, const Stream& stream,
                                    WriteOptions options = {});
/// Whether `write_array` knows the extension of `path`.
bool has_known_extension(const std::string& path);

namespace detail {
Array read_as(const std::string& path, const Format& format, const Stream& stream, ReadOptions options);
}

/// Arranges the file's channels as `Layout`. Values keep their scale, so a type too narrow for the file is an error.
template <class T, class Layout>
Image<T, Layout> read_image(const std::string& path, const Stream& stream, ReadOptions options = {}) {
  return Image<T, Layout>(detail::read_as(path, Image<T, Layout>::format, stream, options));
}

template <class T, class Layout>
void write_image(const std::string& path, const Image<T, Layout>& image, const Stream& stream,
                 WriteOptions options = {}) {
  write_array(path, image.array(), stream, options);
}

}  // namespace onepass
