#include <libexif/exif-data.h>

#include <cstring>
#include <memory>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "io/codecs.hpp"

namespace onepass::io {
namespace {

/// In blocks, so that a transposed picture's rows stay in the cache. `Size` is a constant for the common pixels.
template <class Size>
void gather(const Array& view, std::byte* to, Size bytes) {
  constexpr i64 block = 64;
  const auto [width, height] = view.shape().size();
  const i64 step = bytes + view.strides().gap;
  for (i64 top = 0; top < height; top += block) {
    for (i64 left = 0; left < width; left += block) {
      const i64 count = std::min(block, width - left);
      for (i64 y = top; y < std::min(top + block, height); ++y) {
        const std::byte* from = static_cast<const std::byte*>(view.data()) + y * view.strides().row + left * step;
        std::byte* row = to + (y * width + left) * bytes;
        for (i64 x = 0; x < count; ++x) std::memcpy(row + x * bytes, from + x * step, bytes);
      }
    }
  }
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
  const bool flips_rows = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Array turned = (flips_columns ? mirrored(stored) : stored).transposed();
  if (flips_rows) turned = mirrored(turned);
  return orientation >= 5 ? turned : turned.transposed();
}

HostArray upright(HostArray stored, int orientation) {
  if (orientation == 1) return stored;
  const Array view = upright_view(stored.memory, orientation);
  HostArray turned(view.shape());
  const i64 bytes = pixel_step(turned.shape);
  for (i64 item = 0; item < turned.shape.items; ++item) {
    auto* to = static_cast<std::byte*>(turned.memory.item(item).data());
    switch (bytes) {
      case 1: gather(view.item(item), to, std::integral_constant<i64, 1>()); break;
      case 3: gather(view.item(item), to, std::integral_constant<i64, 3>()); break;
      default: gather(view.item(item), to, bytes);
    }
  }
  return turned;
}

}  // namespace onepass::io
