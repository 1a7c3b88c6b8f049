// JPEG, PNG and NPY files. Link onepass::io for these.
#pragma once

#include <onepass/storage.hpp>
#include <string>

namespace onepass {

struct ReadOptions {
  /// A JPEG or PNG with more pixels is refused before it is decoded.
  i64 max_pixels = i64{1} << 30;
};

/// The format comes from the content. Images are upright and at their stored depth: gray, gray and alpha, RGB or RGBA.
/// An NPY file holds n; h,w; h,w,c; or n,h,w,c.
Array read_array(const std::string& path, const Stream& stream, ReadOptions options = {});

/// The format comes from the extension. Waits for the array, and replaces `path` only once the new file is whole.
void write_array(const std::string& path, const Array& array, const Stream& stream);

namespace detail {
Array read_as(const std::string& path, const Format& format, const Stream& stream, ReadOptions options);
}

/// Arranges the file's channels as `Layout`. Values keep their scale, so a type too narrow for the file is an error.
template <class T, class Layout>
Image<T, Layout> read_image(const std::string& path, const Stream& stream, ReadOptions options = {}) {
  return Image<T, Layout>(detail::read_as(path, Image<T, Layout>::format, stream, options));
}

template <class T, class Layout>
void write_image(const std::string& path, const Image<T, Layout>& image, const Stream& stream) {
  write_array(path, image.array(), stream);
}

}  // namespace onepass
