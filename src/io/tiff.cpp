#include <algorithm>
#include <array>
#include <cstring>
#include <onepass/any_run.hpp>
#include <onepass/chain.hpp>

#include "base/shape.hpp"
#include "io/codecs.hpp"
#include "io/tiff_file.hpp"

namespace onepass::io {
namespace {

/// In the order of Type; TIFF has no bf16.
constexpr std::array<u16, 11> sample_formats{SAMPLEFORMAT_UINT,   SAMPLEFORMAT_INT,    SAMPLEFORMAT_UINT,
                                             SAMPLEFORMAT_INT,    SAMPLEFORMAT_UINT,   SAMPLEFORMAT_INT,
                                             SAMPLEFORMAT_INT,    SAMPLEFORMAT_IEEEFP, 0,
                                             SAMPLEFORMAT_IEEEFP, SAMPLEFORMAT_IEEEFP};

struct Page {
  Size size;
  Type type = Type::u8;
  int channels = 1;
  int orientation = 1;
  /// Palettes, inks, YCbCr and short samples go through libtiff's conversion to RGBA.
  bool converted = false;
  bool premultiplied = false;
  bool operator==(const Page&) const = default;
};

Type sample_type(u16 format, int bits) {
  for (std::size_t k = 0; k < sample_formats.size(); ++k) {
    if (sample_formats[k] == format && 8 * size_of(static_cast<Type>(k)) == bits) return static_cast<Type>(k);
  }
  fail("TIFF samples of {} bits in the sample format {} are not supported", bits, format);
}

Page current_page(const TiffFile& file) {
  const int bits = file.field<u16>(TIFFTAG_BITSPERSAMPLE);
  const int photometric = file.field<u16>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const u16 format = file.field<u16>(TIFFTAG_SAMPLEFORMAT);
  Page page{.size = {file.field<u32>(TIFFTAG_IMAGEWIDTH), file.field<u32>(TIFFTAG_IMAGELENGTH)},
            .channels = file.field<u16>(TIFFTAG_SAMPLESPERPIXEL),
            .orientation = file.field<u16>(TIFFTAG_ORIENTATION)};
  if (page.size.width == 0 || page.size.height == 0) fail("bad TIFF: the picture has no pixels");
  u16 extra_count = 0;
  const u16* extras = nullptr;
  TIFFGetFieldDefaulted(file, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  if (bits >= 8 && (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB)) {
    page.type = sample_type(format == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : format, bits);
    page.premultiplied = extra_count == 1 && page.channels % 2 == 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    return page;
  }
  std::array<char, 1024> reason{};
  if (bits > 8) fail("a TIFF of {} bits must be gray with black at 0, or RGB", bits);
  if (extra_count != 0) fail("a TIFF with alpha must be gray with black at 0, or RGB, and have 8 bits or more");
  if (TIFFRGBAImageOK(file, reason.data()) == 0) fail("this kind of TIFF is not supported: {}", reason.data());
  page.converted = true;
  page.channels = photometric <= PHOTOMETRIC_MINISBLACK ? 1 : 3;
  return page;
}

/// A strip or a tile.
Size block_size(const TiffFile& file, const Page& page) {
  if (TIFFIsTiled(file) != 0) return {file.field<u32>(TIFFTAG_TILEWIDTH), file.field<u32>(TIFFTAG_TILELENGTH)};
  return {page.size.width, std::min<i64>(page.size.height, file.field<u32>(TIFFTAG_ROWSPERSTRIP))};
}

void read_converted(TiffFile& file, const Page& page, std::byte* to) {
  std::vector<u32> rgba(page.size.width * page.size.height);
  // Asking for the file's own orientation leaves the picture as it is stored.
  file.strictly([&] {
    return TIFFReadRGBAImageOriented(file, page.size.width, page.size.height, rgba.data(), page.orientation, 1) != 0;
  });
  for (const u32 pixel : rgba) {
    for (int c = 0; c < page.channels; ++c) *to++ = static_cast<std::byte>(pixel >> (8 * c));
  }
}

void read_samples(TiffFile& file, const Page& page, std::byte* to) {
  const bool tiled = TIFFIsTiled(file) != 0;
  const int planes = file.field<u16>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? page.channels : 1;
  const i64 pixel = i64{size_of(page.type)} * page.channels;
  const i64 piece = pixel / planes;
  const Size block = block_size(file, page);
  std::vector<std::byte> decoded(block.width * block.height * piece);
  for (int plane = 0; plane < planes; ++plane) {
    for (i64 top = 0; top < page.size.height; top += block.height) {
      for (i64 left = 0; left < page.size.width; left += block.width) {
        const i64 rows = std::min(block.height, page.size.height - top);
        const i64 columns = std::min(block.width, page.size.width - left);
        file.strictly([&] {
          const tmsize_t got = tiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, left, top, 0, plane),
                                                           decoded.data(), std::ssize(decoded))
                                     : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, top, plane), decoded.data(),
                                                            std::ssize(decoded));
          return got >= rows * block.width * piece;
        });
        const i64 together = planes == 1 ? columns : 1;
        for (i64 y = 0; y < rows; ++y) {
          std::byte* row = to + ((top + y) * page.size.width + left) * pixel + plane * piece;
          for (i64 x = 0; x < columns; x += together)
            std::memcpy(row + x * pixel, &decoded[(y * block.width + x) * piece], together * piece);
        }
      }
    }
  }
}

/// Where the pages like the first are. Previews, masks and a pyramid's smaller levels are left out.
std::vector<u32> pages_like(const TiffFile& file, const Page& first) {
  std::vector<u32> pages{0};
  for (u32 index = 1; TIFFLastDirectory(file) == 0; ++index) {
    file.check(TIFFReadDirectory(file) != 0);
    if ((file.field<u32>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) continue;
    if (current_page(file) == first) pages.push_back(index);
  }
  return pages;
}

/// ImageJ describes only the first page of a large stack, and puts the others' pixels after it.
void refuse_bare_stack(const TiffFile& file) {
  const std::string_view description = file.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const bool is_stack = description.starts_with("ImageJ=") && description.find("\nimages=") != description.npos &&
                        description.find("\nimages=1\n") == description.npos;
  if (is_stack && TIFFLastDirectory(file) != 0)
    fail("an ImageJ stack without a directory for each page is not supported; save it as BigTIFF");
}

void unpremultiply(const Array& pictures) {
  const Stream stream(Device::cpu());
  run_into(stream, std::array{pictures}, std::array{AnyExpr(pictures) | AnyChain("unpremultiply")});
  stream.wait();
}

}  // namespace

HostArray decode_tiff(Bytes bytes, const ReadOptions& options) {
  TiffFile file(bytes);
  const Page page = current_page(file);
  refuse_bare_stack(file);
  const std::vector<u32> pages = pages_like(TiffFile(bytes), page);
  HostArray pictures(picture_shape(page.type, page.size, page.channels, options, std::ssize(pages)));
  u32 index = 0;
  for (i64 item = 0; item < pictures.shape.items; ++item) {
    for (; index < pages[item]; ++index) file.check(TIFFReadDirectory(file) != 0);
    if (file.field<u32>(TIFFTAG_IMAGEDEPTH, 1) != 1) fail("a TIFF with an image depth is not supported; store pages");
    // A small picture can claim huge tiles.
    constexpr i64 ordinary_tile_pixels = 1 << 24;
    const ReadOptions tile_limit{.max_pixels = std::max(4 * page.size.width * page.size.height, ordinary_tile_pixels)};
    file.check(picture_shape(page.type, block_size(file, page), 1, tile_limit).elements() != 0);
    (page.converted ? read_converted : read_samples)(file, page,
                                                     static_cast<std::byte*>(pictures.memory.item(item).data()));
  }
  if (page.premultiplied) unpremultiply(pictures.memory);
  return upright(std::move(pictures), page.orientation);
}

std::vector<std::byte> encode_tiff(const HostArray& pages) {
  constexpr i64 classic_limit = i64{3} << 30;
  constexpr i64 strip_bytes = 1 << 18;
  const Shape& shape = pages.shape;
  if (shape.type == Type::bf16) fail("TIFF does not hold bf16; convert it, or use .npy");
  const i64 row_bytes = shape.width * pixel_step(shape);
  const i64 rows = std::clamp<i64>(strip_bytes / row_bytes, 1, shape.height);
  TiffFile file(shape.bytes() > classic_limit ? "w8" : "w");
  const auto set = [&](ttag_t tag, i64 value) { file.check(TIFFSetField(file, tag, static_cast<u32>(value)) != 0); };
  for (i64 item = 0; item < shape.items; ++item) {
    set(TIFFTAG_IMAGEWIDTH, shape.width);
    set(TIFFTAG_IMAGELENGTH, shape.height);
    set(TIFFTAG_SAMPLESPERPIXEL, shape.channels);
    set(TIFFTAG_BITSPERSAMPLE, i64{8} * size_of(shape.type));
    set(TIFFTAG_SAMPLEFORMAT, sample_formats.at(static_cast<std::size_t>(shape.type)));
    set(TIFFTAG_PHOTOMETRIC, shape.channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_ROWSPERSTRIP, rows);
    set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    set(TIFFTAG_ZIPQUALITY, 1);
    constexpr u16 alpha = EXTRASAMPLE_UNASSALPHA;
    if (shape.channels % 2 == 0) file.check(TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, &alpha) != 0);
    for (i64 top = 0; top < shape.height; top += rows) {
      std::byte* strip = &pages.data[(item * shape.height + top) * row_bytes];
      file.check(TIFFWriteEncodedStrip(file, top / rows, strip, std::min(rows, shape.height - top) * row_bytes) >= 0);
    }
    file.check(TIFFWriteDirectory(file) != 0);
  }
  return file.finish();
}

}  // namespace onepass::io
