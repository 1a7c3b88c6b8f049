// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <csetjmp>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/fail.hpp"
#include "io/codecs.hpp"

namespace onepass::io {
namespace {

/// libjpeg reports a failure by not returning; `run` turns that into an exception.
class Errors : public jpeg_error_mgr {
 public:
  Errors() : jpeg_error_mgr() {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr codec) {
      auto& self = *static_cast<Errors*>(codec->err);
      self.format_message(codec, self.message_.data());
      std::longjmp(self.escape_, 1);
    };
    // After most warnings libjpeg goes on and makes pixels up. These few concern only the headers.
    emit_message = [](j_common_ptr codec, int level) {
      const int code = codec->err->msg_code;
      const bool padding = code == JWRN_EXTRANEOUS_DATA && codec->is_decompressor != 0 &&
                           reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number == 0;
      if (level < 0 && !padding && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
        codec->err->error_exit(codec);
    };
  }

  /// `calls` must hold nothing that needs destroying.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(escape_) != 0) fail("bad JPEG: {}", message_.data());
    calls();
  }

 private:
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

Bytes exif_of(const jpeg_decompress_struct& codec) {
  constexpr std::string_view signature("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = codec.marker_list; marker != nullptr; marker = marker->next) {
    if (std::string_view(reinterpret_cast<const char*>(marker->data), marker->data_length).starts_with(signature)) {
      return std::as_bytes(std::span(marker->data, marker->data_length)).subspan(signature.size());
    }
  }
  return {};
}

/// CMYK files store their inks inverted.
void inks_to_rgb(const std::vector<JSAMPLE>& inks, JSAMPLE* rgb) {
  for (std::size_t x = 0; x < inks.size() / 4; ++x) {
    for (std::size_t c = 0; c < 3; ++c)
      rgb[3 * x + c] = static_cast<JSAMPLE>((inks[4 * x + c] * inks[4 * x + 3] + 127) / 255);
  }
}

/// Each scan is a pass over the picture, so a small file with thousands of them would run for minutes.
void limit_scans(j_common_ptr codec) {
  constexpr int max_scans = 500;
  if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > max_scans)
    ERREXIT1(codec, JERR_BAD_SCAN_SCRIPT, max_scans);
}

/// A file whose header has been read.
class Decoder {
 public:
  explicit Decoder(Bytes file) {
    progress_.progress_monitor = limit_scans;
    codec_.err = &errors_;
    errors_.run([&] {
      jpeg_create_decompress(&codec_);
      codec_.progress = &progress_;
      jpeg_mem_src(&codec_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
      jpeg_save_markers(&codec_, JPEG_APP0 + 1, 0xffff);
      jpeg_read_header(&codec_, TRUE);
    });
  }

  JpegHeader header(const ReadOptions& options) {
    return {picture_shape(Type::u8, {codec_.image_width, codec_.image_height}, has_inks() ? 3 : codec_.num_components,
                          options),
            orientation_in(exif_of(codec_)), false};
  }

  bool is_plain() {
    const std::span components(codec_.comp_info, codec_.num_components);
    const auto unsampled = [](const jpeg_component_info& each) { return each.h_samp_factor * each.v_samp_factor == 1; };
    const std::string_view rest(reinterpret_cast<const char*>(codec_.src->next_input_byte),
                                codec_.src->bytes_in_buffer);
    const bool colour = codec_.jpeg_color_space == JCS_YCbCr && unsampled(components[1]) && unsampled(components[2]) &&
                        components[0].h_samp_factor <= 2 && components[0].v_samp_factor <= components[0].h_samp_factor;
    return (colour || (components.size() == 1 && unsampled(components[0]))) && codec_.arith_code == 0 &&
           jpeg_has_multiple_scans(&codec_) == 0 && rest.find("\xff\xd9") != std::string_view::npos;
  }

  /// At 1 / `reduction` of the size.
  HostArray upright_pixels(const JpegHeader& header, unsigned reduction) {
    Shape stored = start(header.shape, reduction);
    HostArray picture(upright_shape(stored, header.orientation));
    if (header.orientation == 1) {
      read_rows(picture.memory);
      return picture;
    }
    // A few rows at a time are turned while they are still in the cache.
    const i64 height = std::exchange(stored.height, 64);
    const HostArray band(stored);
    for (i64 top = 0; top < height; top += stored.height) {
      const Array rows = band.memory.view({0, 0, stored.width, std::min(stored.height, height - top)});
      read_rows(rows);
      place_upright(rows, top, header.orientation, picture.memory);
    }
    return picture;
  }

  /// All the coded data is read, but only each block's mean luma is worked out.
  void skim() {
    codec_.out_color_space = JCS_GRAYSCALE;
    read_rows(HostArray(start({}, 8)).memory);
  }

 private:
  Shape start(Shape shape, unsigned reduction) {
    codec_.scale_num = 1;
    codec_.scale_denom = reduction;
    errors_.run([&] { jpeg_start_decompress(&codec_); });
    shape.width = codec_.output_width;
    shape.height = codec_.output_height;
    return shape;
  }

  void read_rows(const Array& rows) {
    std::vector<JSAMPLE> inks(has_inks() ? 4 * rows.shape().width : 0);
    errors_.run([&] {
      for (i64 y = 0; y < rows.shape().height; ++y) {
        JSAMPLE* row = static_cast<JSAMPLE*>(rows.data()) + y * rows.strides().row;
        JSAMPROW target = has_inks() ? inks.data() : row;
        jpeg_read_scanlines(&codec_, &target, 1);
        inks_to_rgb(inks, row);
      }
    });
  }

  bool has_inks() const { return codec_.out_color_space == JCS_CMYK; }

  Errors errors_;
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct codec_{};
  std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner_{&codec_, jpeg_destroy_decompress};
};

unsigned reduction_for(const JpegHeader& header, Size draft) {
  const Shape shape = upright_shape(header.shape, header.orientation);
  unsigned reduction = draft == Size{} ? 1 : 8;
  while (reduction > 1 && (shape.width / reduction < draft.width || shape.height / reduction < draft.height)) {
    reduction /= 2;
  }
  return reduction;
}

}  // namespace

bool is_jpeg(Bytes file) {
  return std::string_view(reinterpret_cast<const char*>(file.data()), file.size()).starts_with("\xff\xd8\xff");
}

JpegHeader inspect_jpeg(Bytes file, const ReadOptions& options) {
  Decoder decoder(file);
  JpegHeader header = decoder.header(options);
  header.plain = decoder.is_plain();
  return header;
}

void verify_jpeg(Bytes file) { Decoder(file).skim(); }

HostArray decode_jpeg(Bytes file, const ReadOptions& options) {
  Decoder decoder(file);
  const JpegHeader header = decoder.header(options);
  return decoder.upright_pixels(header, reduction_for(header, options.draft));
}

std::vector<std::byte> encode_jpeg(const HostArray& picture, int quality) {
  if (quality < 1 || quality > 100) fail("expected a quality from 1 to 100, got {}", quality);
  const Shape& shape = picture.shape;
  if (shape.type != Type::u8 || shape.channels % 2 == 0) {
    fail("JPEG holds u8 with 1 or 3 channels, got {}; use .png or .npy", to_string(shape));
  }
  Errors errors;
  jpeg_compress_struct codec{};
  codec.err = &errors;
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> owner(&codec, jpeg_destroy_compress);
  errors.run([&] {
    jpeg_create_compress(&codec);
    codec.image_width = shape.width;
    codec.image_height = shape.height;
    codec.input_components = shape.channels;
    codec.in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, quality, TRUE);
    if (std::max(shape.width, shape.height) > JPEG_MAX_DIMENSION)
      ERREXIT1(&codec, JERR_IMAGE_TOO_BIG, JPEG_MAX_DIMENSION);
    jpeg_mem_dest(&codec, &bytes, &size);
    jpeg_start_compress(&codec, TRUE);
    while (codec.next_scanline < codec.image_height) {
      auto* row = reinterpret_cast<JSAMPLE*>(&picture.data[codec.next_scanline * shape.width * shape.channels]);
      jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
  });
  const std::unique_ptr<std::byte, void (*)(void*)> encoded(reinterpret_cast<std::byte*>(bytes), std::free);
  return {encoded.get(), encoded.get() + size};
}

}  // namespace onepass::io
