#include <libexif/exif-data.h>

#include <cstring>
#include <memory>

#include "base/cache_line.hpp"
#include "base/fail.hpp"
#include "base/shape.hpp"
#include "io/codecs.hpp"

namespace onepass::io {
namespace {

/// The sizes are constants for the common pixels. All but the end pixels move as `moved` bytes, which may
/// spill into the next pixel of the row, and out of the source's.
template <class Pixel, class Moved>
void gather_row(std::byte* to, const std::byte* from, i64 step, i64 count, Pixel bytes, Moved moved) {
  std::memcpy(to, from, bytes);
  for (i64 x = 1; x < count - 1; ++x) std::memcpy(to + x * bytes, from + x * step, moved);
  std::memcpy(to + (count - 1) * bytes, from + (count - 1) * step, bytes);
}

void gather(const Array& to, const Array& from) {
  const auto [width, height] = from.shape().size();
  const i64 bytes = pixel_step(from.shape());
  const i64 step = bytes + from.strides().gap;
  const std::integral_constant<i64, 1> one;
  const std::integral_constant<i64, 3> three;
  const std::integral_constant<i64, 4> four;
  // A transposed picture goes in narrow bands, so that the rows being read stay in the cache.
  const bool transposed = std::abs(step) != bytes;
  const i64 band = transposed ? 64 : width;
  constexpr i64 rows_ahead = 8;
  for (i64 left = 0; left < width; left += band) {
    const i64 count = std::min(band, width - left);
    for (i64 y = 0; y < height; ++y) {
      const std::byte* source = static_cast<const std::byte*>(from.data()) + y * from.strides().row + left * step;
      std::byte* row = static_cast<std::byte*>(to.data()) + y * to.strides().row + left * bytes;
      // The processor does not foresee short writes to row after row.
      for (i64 offset = 0; transposed && y + rows_ahead < height && offset < count * bytes; offset += cache_line_bytes)
        __builtin_prefetch(row + rows_ahead * to.strides().row + offset, 1);
      switch (bytes) {
        case 1: gather_row(row, source, step, count, one, one); break;
        case 3: gather_row(row, source, step, count, three, four); break;
        case 4: gather_row(row, source, step, count, four, four); break;
        default: gather_row(row, source, step, count, bytes, bytes);
      }
    }
  }
}

bool transposes(int orientation) { return orientation >= 5; }
bool flips_rows(int orientation) {
  return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

Array mirrored(const Array& array) { return array.every(array.shape().width - 1, array.shape().width, -1); }

}  // namespace

HostArray::HostArray(const Shape& of)
    : shape(of), memory(Array::zeros(of, Stream(Device::cpu()), Memory::pinned)), data(memory.pinned_bytes()) {}

Array HostArray::on(const Stream& stream) const {
  if (stream.device() != Device::cpu()) return Array::from_host(shape, data, stream);
  return memory.alias(shape, memory.strides(), memory.data());
}

HostArray download(const Array& array, const Stream& stream) {
  HostArray host(array.shape());
  array.to_host(host.data, stream);
  return host;
}

int orientation_in(Bytes exif) {
  if (exif.empty()) return 1;
  std::string block("Exif\0\0", 6);
  block.append(reinterpret_cast<const char*>(exif.data()), exif.size());
  const std::unique_ptr<ExifData, void (*)(ExifData*)> tags(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()), exif_data_unref);
  const ExifEntry* entry = tags ? exif_content_get_entry(tags->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(tags.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Shape picture_shape(Type type, Size size, int channels, const ReadOptions& options, i64 count) {
  if (static_cast<Number>(size.width) * size.height * count > options.max_pixels) {
    fail("{}{}x{} is over the limit of {} pixels", count == 1 ? "" : fmt::format("{} x ", count), size.width,
         size.height, options.max_pixels);
  }
  if (channels > max_channels) fail("expected 1 to {} channels, got {}", max_channels, channels);
  const Order order = channels >= 3 ? Order::rgb : Order::unnamed;
  const Shape shape{{.type = type, .channels = static_cast<u8>(channels), .order = order, .batched = count != 1},
                    size.width,
                    size.height,
                    count};
  check_shape(shape);
  return shape;
}

Array upright_view(const Array& stored, int orientation) {
  const bool flips_columns = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  Array turned = (flips_columns ? mirrored(stored) : stored).transposed();
  if (flips_rows(orientation)) turned = mirrored(turned);
  return transposes(orientation) ? turned : turned.transposed();
}

Shape upright_shape(Shape stored, int orientation) {
  if (transposes(orientation)) std::swap(stored.width, stored.height);
  return stored;
}

void place_upright(const Array& rows, i64 top, int orientation, const Array& picture) {
  const Array turned = upright_view(rows, orientation);
  const i64 stored_height = upright_shape(picture.shape(), orientation).height;
  Rect place{0, 0, turned.shape().width, turned.shape().height};
  (transposes(orientation) ? place.x : place.y) =
      flips_rows(orientation) ? stored_height - top - rows.shape().height : top;
  gather(picture.view(place), turned);
}

HostArray upright(HostArray stored, int orientation) {
  if (orientation == 1) return stored;
  HostArray turned(upright_shape(stored.shape, orientation));
  for (i64 item = 0; item < turned.shape.items; ++item)
    place_upright(stored.memory.item(item), 0, orientation, turned.memory.item(item));
  return turned;
}

}  // namespace onepass::io
