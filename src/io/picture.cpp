#include <libexif/exif-data.h>

#include <cstring>
#include <memory>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "io/codecs.hpp"

namespace onepass::io {
namespace {

int orientation_in(Bytes tiff) {
  if (tiff.empty()) return 1;
  std::string block("Exif\0\0", 6);
  block.append(reinterpret_cast<const char*>(tiff.data()), tiff.size());
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace

HostArray make_picture(Type type, Size size, int channels, const ReadOptions& options) {
  if (size.width * size.height > options.max_pixels) {
    fail("{}x{} is over the limit of {} pixels", size.width, size.height, options.max_pixels);
  }
  const Shape shape{
      {.type = type, .channels = static_cast<u8>(channels), .order = channels >= 3 ? Order::rgb : Order::unnamed},
      size.width,
      size.height};
  check_shape(shape);
  return {shape, std::vector<std::byte>(shape.bytes())};
}

HostArray upright(HostArray picture, Bytes tiff) {
  const int orientation = orientation_in(tiff);
  if (orientation < 2 || orientation > 8) return picture;
  const bool transposes = orientation >= 5;
  const bool flips_columns = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool flips_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height] = picture.shape.size();
  const i64 bytes = pixel_step(picture.shape);

  HostArray turned{picture.shape, std::vector<std::byte>(picture.data.size())};
  if (transposes) std::swap(turned.shape.width, turned.shape.height);
  for (i64 y = 0; y < height; ++y) {
    for (i64 x = 0; x < width; ++x) {
      const i64 column = flips_columns ? width - 1 - x : x;
      const i64 row = flips_rows ? height - 1 - y : y;
      const i64 place = transposes ? column * height + row : row * width + column;
      std::memcpy(&turned.data[place * bytes], &picture.data[(y * width + x) * bytes], bytes);
    }
  }
  return turned;
}

}  // namespace onepass::io
