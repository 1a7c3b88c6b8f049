#include "ops/video/planes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ops/draft.hpp"

namespace onepass::ops {
namespace {

/// The height of the frame whose planes fill the array.
i64 contiguous_height(const YuvLayout& layout, const Shape& shape) {
  const int block = 1 << (layout.shift_x + layout.shift_y);
  const i64 height = shape.height * block / (block + 2);
  if (height * (block + 2) != shape.height * block) {
    fail("expected h * {} / {} rows for a whole {} frame in one array, got {}x{}; or give its planes apart",
         block == 1 ? 3 : block / 2 + 1, std::max(block / 2, 1), layout.name, shape.width, shape.height);
  }
  contiguous_rows(layout, {shape.width, height});
  return height;
}

i64 packed_width(YuvFormat format, const Shape& shape, i64 width) {
  const YuvLayout& layout = layout_of(format);
  const i64 most = layout.packing == YuvPacking::pairs            ? shape.width / 2 * 2
                   : layout.packing == YuvPacking::pairs_in_bytes ? shape.width / 5 * 2
                   : layout.packing == YuvPacking::pairs_in_words ? shape.width / 4 * 6
                                                                  : shape.width;
  if (width > most) fail("expected a width of at most the {} pixels that a row holds, got {}", most, width);
  if (width != 0) return width;
  if (layout.packing == YuvPacking::pairs_in_words)
    fail("expected the frame's width, since {} pads its rows", layout.name);
  if (most == 0 || plane_shapes(format, {most, 1}, shape.type)[0].width != shape.width) {
    fail("expected rows of whole pairs of {} pixels, got {}", layout.name, to_string(shape));
  }
  return most;
}

}  // namespace

i64 contiguous_rows(const YuvLayout& layout, Size size) {
  const i64 columns = 1 << layout.shift_x;
  const i64 rows = layout.shift_x + layout.shift_y == 2 ? 2 : 1;
  if (size.width % columns != 0 || size.height % rows != 0) {
    fail(
        "expected a size in multiples of {}x{} for a whole {} frame in one array, got {}x{}; other sizes need separate "
        "planes",
        columns, rows, layout.name, size.width, size.height);
  }
  return size.height + (2 * size.height >> (layout.shift_x + layout.shift_y));
}

SourceFrame checked_frame(YuvFormat format, const AnyExpr& first, const std::vector<AnyExpr>& chroma, i64 width) {
  const YuvLayout& layout = layout_of(format);
  const Shape& shape = first.shape();
  require_image(shape);
  if (shape.channels != layout.channels(0) && !(layout.packing == YuvPacking::pixels && shape.channels == 4)) {
    constexpr std::array words{"one", "two", "three"};
    fail("expected a {}-channel frame, got {}", words.at(layout.channels(0) - 1), to_string(shape));
  }
  SourceFrame frame{format, {first}, shape.size()};
  if (layout.planes() == 1) {
    frame.size.width = packed_width(format, shape, width);
  } else if (width != 0 && width != shape.width) {
    fail("expected the width of the luma plane ({}), got {}", shape.width, width);
  } else if (chroma.empty()) {
    frame.size.height = contiguous_height(layout, shape);
  }
  const std::vector<Shape> expected = plane_shapes(format, frame.size, shape.type);
  for (const AnyExpr& plane : chroma) {
    const std::string_view name = plane_name(layout, static_cast<int>(frame.planes.size()));
    const Shape& wanted = expected.at(frame.planes.size());
    const Shape& given = plane.shape();
    require_same_items(name, given, shape);
    if (given.size() != wanted.size() || given.channels != wanted.channels || given.type != shape.type ||
        given.complex) {
      fail("expected {} to be {}x{} {} with {} channels, got {}", name, wanted.width, wanted.height,
           name_of(shape.type), wanted.channels, to_string(given));
    }
    frame.planes.push_back(plane);
  }
  return frame;
}

SourceFrame source_frame(YuvFormat format, const AnyExpr& input, const Arguments& arguments) {
  const YuvLayout& layout = layout_of(format);
  const std::vector<std::string_view> parts = input.parts();
  std::vector<std::string_view> wanted(layout.planes());
  for (int plane = 0; plane < layout.planes(); ++plane) wanted[plane] = plane_name(layout, plane);
  std::vector<std::string_view> given = parts.empty() ? std::vector{wanted[0]} : parts;
  for (const std::string_view name : {"chroma", "u", "v"}) {
    if (arguments.has(name)) given.push_back(name);
  }
  if (given.size() > 1 && !std::ranges::is_permutation(given, wanted)) {
    fail("expected the planes of {} ({}), got {}", layout.name, fmt::join(wanted, ", "), fmt::join(given, ", "));
  }
  std::vector<AnyExpr> chroma;
  for (const std::string_view name : std::span(wanted).first(given.size()).subspan(1)) {
    chroma.push_back(arguments.has(name) ? arguments.array(name) : input.part(name));
  }
  return checked_frame(format, parts.empty() ? input : input.part(wanted[0]), chroma,
                       arguments.has("width") ? arguments.integer("width", 1, max_image_side) : 0);
}

}  // namespace onepass::ops
