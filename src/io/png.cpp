#include <spng.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "base/fail.hpp"
#include "io/codecs.hpp"

namespace onepass::io {
namespace {

using Context = std::unique_ptr<spng_ctx, void (*)(spng_ctx*)>;

void check(int status) {
  if (status != 0) fail("bad PNG: {}", status == SPNG_IO_EOF ? "the file ends too soon" : spng_strerror(status));
}

struct Decoding {
  int channels;
  spng_format format;
};

/// A palette becomes RGB, short grays become bytes, and a transparent colour becomes an alpha channel.
Decoding decoding_for(const spng_ihdr& header, bool transparent) {
  const bool deep = header.bit_depth == 16;
  switch (header.color_type) {
    case SPNG_COLOR_TYPE_GRAYSCALE_ALPHA: return {2, SPNG_FMT_PNG};
    case SPNG_COLOR_TYPE_TRUECOLOR_ALPHA: return {4, SPNG_FMT_PNG};
    case SPNG_COLOR_TYPE_GRAYSCALE:
      if (transparent) return {2, deep ? SPNG_FMT_GA16 : SPNG_FMT_GA8};
      return {1, deep ? SPNG_FMT_PNG : SPNG_FMT_G8};
    default:
      if (transparent) return {4, deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8};
      return {3, deep ? SPNG_FMT_PNG : SPNG_FMT_RGB8};
  }
}

}  // namespace

HostArray decode_png(Bytes file, const ReadOptions& options) {
  const Context context(spng_ctx_new(0), spng_ctx_free);
  spng_ihdr header{};
  spng_trns transparency{};
  check(spng_set_png_buffer(context.get(), file.data(), file.size()));
  constexpr std::size_t max_metadata_bytes = 64 << 20;
  check(spng_set_chunk_limits(context.get(), max_metadata_bytes, max_metadata_bytes));
  check(spng_get_ihdr(context.get(), &header));
  const int transparent = spng_get_trns(context.get(), &transparency);
  if (transparent != SPNG_ECHUNKAVAIL) check(transparent);
  const auto [channels, format] = decoding_for(header, transparent == 0);
  HostArray picture(
      picture_shape(header.bit_depth == 16 ? Type::u16 : Type::u8, {header.width, header.height}, channels, options));
  check(spng_decode_image(context.get(), picture.data.data(), picture.data.size(), format, SPNG_DECODE_TRNS));
  spng_exif exif{};
  const int status = spng_get_exif(context.get(), &exif);
  if (status == SPNG_IO_EOF) check(status);  // the orientation may have come after the pixels
  if (status != 0) return picture;
  return upright(std::move(picture), orientation_in(std::as_bytes(std::span(exif.data, exif.length))));
}

std::vector<std::byte> encode_png(const HostArray& picture) {
  constexpr std::array colour_types{SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA,
                                    SPNG_COLOR_TYPE_TRUECOLOR, SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  constexpr int quick_compression = 2;
  const Shape& shape = picture.shape;
  if (shape.type != Type::u8 && shape.type != Type::u16) {
    fail("PNG holds u8 or u16, got {}; convert it, or use .tiff or .npy", to_string(shape));
  }
  const Context context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_ihdr header{};
  header.width = shape.width;
  header.height = shape.height;
  header.bit_depth = 8 * size_of(shape.type);
  header.color_type = colour_types.at(shape.channels - 1);
  check(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
  check(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_LEVEL, quick_compression));
  check(spng_set_ihdr(context.get(), &header));
  check(spng_encode_image(context.get(), picture.data.data(), picture.data.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int status = 0;
  const std::unique_ptr<std::byte, void (*)(void*)> encoded(
      static_cast<std::byte*>(spng_get_png_buffer(context.get(), &size, &status)), std::free);
  check(status);
  return {encoded.get(), encoded.get() + size};
}

}  // namespace onepass::io
