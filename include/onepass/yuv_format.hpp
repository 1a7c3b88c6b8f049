// The one table of video formats.
#pragma once

#include <array>
#include <onepass/shape.hpp>
#include <vector>

namespace onepass {

enum class YuvFormat : std::uint8_t {
  nv12,
  nv21,
  nv16,
  nv11,
  p010,
  p016,
  p210,
  p216,
  i420,
  yv12,
  i422,
  yv16,
  i444,
  i411,
  yuyv,
  uyvy,
  yvyu,
  yuv444,
  uyvp,
  v210,
  y410
};

enum class YuvPacking : std::uint8_t {
  /// A plane each for Y, U and V.
  planar,
  /// A plane of Y, and one with two channels of chroma.
  semi_planar,
  /// Two channels: Y, and U and V by turns.
  pairs,
  /// An ordinary image with three channels.
  pixels,
  /// U Y V Y in five bytes, the highest bit first.
  pairs_in_bytes,
  /// U Y V Y, three samples to a u32, the lowest bit first. Rows hold a multiple of 48 pixels.
  pairs_in_words,
  /// U, Y, V and two bits of alpha in a u32, the lowest bit first.
  pixels_in_words,
};

struct YuvLayout {
  std::string_view name;
  YuvPacking packing;
  /// A chroma sample covers 2^shift pixels.
  int shift_x;
  int shift_y;
  /// 0 where samples have any element type, and fill it.
  int bits = 0;
  bool v_first = false;
  bool chroma_first = false;

  constexpr int planes() const {
    return packing == YuvPacking::planar ? 3 : packing == YuvPacking::semi_planar ? 2 : 1;
  }
  constexpr bool is_bit_packed() const { return packing > YuvPacking::pixels; }
  /// The planes' element type: `any`, unless the format fixes it.
  constexpr Type element(Type any) const {
    if (is_bit_packed()) return packing == YuvPacking::pairs_in_bytes ? Type::u8 : Type::u32;
    return bits == 0 ? any : Type::u16;
  }
  constexpr int channels(int plane) const {
    if (packing == YuvPacking::pixels) return 3;
    return packing == YuvPacking::pairs || (packing == YuvPacking::semi_planar && plane == 1) ? 2 : 1;
  }
};

/// In the order of YuvFormat.
inline constexpr auto yuv_layouts = [] {
  using enum YuvPacking;
  return std::to_array<YuvLayout>({
      {"nv12", semi_planar, 1, 1},
      {"nv21", semi_planar, 1, 1, 0, true},
      {"nv16", semi_planar, 1, 0},
      {"nv11", semi_planar, 2, 0},
      {"p010", semi_planar, 1, 1, 10},
      {"p016", semi_planar, 1, 1, 16},
      {"p210", semi_planar, 1, 0, 10},
      {"p216", semi_planar, 1, 0, 16},
      {"i420", planar, 1, 1},
      {"yv12", planar, 1, 1, 0, true},
      {"i422", planar, 1, 0},
      {"yv16", planar, 1, 0, 0, true},
      {"i444", planar, 0, 0},
      {"i411", planar, 2, 0},
      {"yuyv", pairs, 1, 0},
      {"uyvy", pairs, 1, 0, 0, false, true},
      {"yvyu", pairs, 1, 0, 0, true},
      {"yuv444", pixels, 0, 0},
      {"uyvp", pairs_in_bytes, 1, 0, 10},
      {"v210", pairs_in_words, 1, 0, 10},
      {"y410", pixels_in_words, 0, 0, 10},
  });
}();

constexpr const YuvLayout& layout_of(YuvFormat format) { return yuv_layouts.at(static_cast<std::size_t>(format)); }

/// The planes of a frame of `size` pixels, in the order of memory. Chroma sizes round up.
std::vector<Shape> plane_shapes(YuvFormat format, Size size, Type type);

}  // namespace onepass
