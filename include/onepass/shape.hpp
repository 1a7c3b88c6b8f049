// What an array holds, apart from where it is.
#pragma once

#include <onepass/element.hpp>
#include <string>

namespace onepass {

struct Size {
  i64 width = 0;
  i64 height = 0;
  bool operator==(const Size&) const = default;
};

struct Rect {
  i64 x = 0;
  i64 y = 0;
  i64 width = 0;
  i64 height = 0;
  bool operator==(const Rect&) const = default;
};

/// A constant is a single pixel that stands for every position when it is an operand.
enum class Form : std::uint8_t { constant, vector, image };

/// Colour steps read `unnamed` channels as RGB.
enum class Order : std::uint8_t { unnamed, rgb, bgr };

/// The part of a shape that kernels are specialised on.
struct Format {
  Type type = Type::u8;
  u8 channels = 1;
  Form form = Form::image;
  Order order = Order::unnamed;
  bool planar = false;
  bool batched = false;
  /// The channels are pairs of a real and an imaginary part, so a pixel of n complex elements has 2n.
  bool complex = false;
  /// The last of four channels is alpha, which steps that compute colours pass through unchanged.
  bool keeps_alpha = false;
  bool operator==(const Format&) const = default;
};

struct Shape : Format {
  i64 width = 1;
  i64 height = 1;
  i64 items = 1;
  /// Whether one channel still shows as an axis in a file: h,w,1 rather than h,w.
  bool channel_axis = false;

  Size size() const { return {width, height}; }
  i64 elements() const { return width * height * items * channels; }
  i64 bytes() const { return elements() * size_of(type); }
  bool operator==(const Shape&) const = default;
};

inline constexpr int max_channels = 4;
/// In a complex pixel.
inline constexpr int max_parts = 2 * max_channels;
inline constexpr i64 max_image_side = i64{1} << 29;
inline constexpr i64 max_array_bytes = i64{1} << 46;

/// For example "16 x 1920x1080 u8 image, 3 channels".
std::string to_string(const Shape& shape);

/// What lies outside an image. `reflect` repeats the edge pixel and `mirror` does not.
enum class Border : std::uint8_t { replicate, constant, reflect, mirror, wrap };

}  // namespace onepass
