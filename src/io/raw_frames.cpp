#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <istream>
#include <onepass/raw_frames.hpp>
#include <ostream>

#include "base/shape.hpp"
#include "io/codecs.hpp"

namespace onepass {
namespace {

struct PixelFormat {
  std::string_view name;
  Format format;
  /// The pixels that share their chroma.
  Size group = {1, 1};
  /// Whether the chroma lies in rows of its own, below the luma.
  bool stacked = false;
};

constexpr Format colour(Type type, u8 channels, Order order) {
  return {.type = type, .channels = channels, .order = order};
}

constexpr auto pixel_formats = std::to_array<PixelFormat>({
    {"gray", {}},
    {"gray16le", {.type = Type::u16}},
    {"grayf32le", {.type = Type::f32}},
    {"ya8", {.channels = 2}},
    {"rgb24", colour(Type::u8, 3, Order::rgb)},
    {"bgr24", colour(Type::u8, 3, Order::bgr)},
    {"rgba", colour(Type::u8, 4, Order::rgb)},
    {"bgra", colour(Type::u8, 4, Order::bgr)},
    {"rgb48le", colour(Type::u16, 3, Order::rgb)},
    {"rgba64le", colour(Type::u16, 4, Order::rgb)},
    {"nv12", {}, {2, 2}, true},
    {"nv21", {}, {2, 2}, true},
    {"yuv420p", {}, {2, 2}, true},
    {"p010le", {.type = Type::u16}, {2, 2}, true},
    {"p016le", {.type = Type::u16}, {2, 2}, true},
    {"yuv422p", {}, {2, 1}, true},
    {"yuv444p", {.channels = 3, .planar = true}},
    {"yuyv422", {.channels = 2}, {2, 1}},
    {"uyvy422", {.channels = 2}, {2, 1}},
});

}  // namespace

Shape raw_frame_shape(std::string_view pixel_format, Size size) {
  const auto* found = std::ranges::find(pixel_formats, pixel_format, &PixelFormat::name);
  if (found == pixel_formats.end()) {
    std::vector<std::string_view> names(pixel_formats.size());
    std::ranges::transform(pixel_formats, names.begin(), &PixelFormat::name);
    fail<SyntaxError>("expected the pixel format to be one of {}; got '{:.40}'", fmt::join(names, ", "), pixel_format);
  }
  const Size group = found->group;
  if (size.width < 1 || size.height < 1 || size.width % group.width != 0 || size.height % group.height != 0) {
    fail("expected the size of {} frames to be a positive multiple of {}x{}, got {}x{}", pixel_format, group.width,
         group.height, size.width, size.height);
  }
  Shape shape{found->format, size.width, size.height};
  check_shape(shape);
  if (found->stacked) shape.height += 2 * size.height / (group.width * group.height);
  return shape;
}

std::optional<Array> read_raw_frame(std::istream& input, const Shape& shape, const Stream& stream) {
  if (input.peek() == std::istream::traits_type::eof()) {
    if (input.bad() || !input.eof()) fail("cannot read a frame");
    return std::nullopt;
  }
  const io::HostArray frame(shape);
  if (!input.read(reinterpret_cast<char*>(frame.data.data()), shape.bytes())) {
    fail("the input ends {} bytes into a frame of {}; check the size and the pixel format", input.gcount(),
         shape.bytes());
  }
  return frame.on(stream);
}

void write_raw_frame(std::ostream& output, const Array& frame, const Stream& stream) {
  const io::HostArray host = io::download(frame, stream);
  if (!output.write(reinterpret_cast<const char*>(host.data.data()), host.shape.bytes()).flush())
    fail("cannot write a frame");
}

}  // namespace onepass
