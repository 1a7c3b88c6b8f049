// What the region examples share: their input, and a way to show labels.
#pragma once

#include <cmath>
#include <iostream>
#include <onepass/onepass.hpp>

namespace op = onepass;
using Picture = op::Image<op::u8, op::Rgb>;

/// Twelve hammered discs on a dark tray. Three are washers, and two pairs touch.
inline Picture draw_parts(const op::Stream& stream) {
  constexpr int width = 800;
  constexpr int height = 600;
  std::vector<op::u8> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      std::array<int, 3> colour{20 + y / 20, 30 + x / 30, 50};
      for (int disc = 0; disc < 12; ++disc) {
        const int row = disc / 4;
        const int nudge = disc == 1 || disc == 7 ? -85 : 0;
        const double distance = std::hypot(x - 110 - 190 * (disc % 4) - nudge, y - 110 - 185 * row - 9 * (disc % 3));
        const int shade = static_cast<int>(215 + 18 * std::sin(x / 9.0) * std::sin(y / 9.0));
        if (distance < 58 + 4 * (disc % 5) && !(disc % 3 == 2 && disc > 2 && distance < 24))
          colour = {shade, shade - 6 * disc, shade - 30 * (disc % 4)};
      }
      pixels.insert(pixels.end(), colour.begin(), colour.end());
    }
  }
  return {{width, height}, pixels, stream};
}

/// The pictures on the command line, or else the drawn one.
inline std::vector<Picture> read_pictures(int argc, char** argv, const op::Stream& stream) {
  if (argc == 1) return {draw_parts(stream)};
  std::vector<Picture> pictures;
  for (int k = 1; k < argc; ++k) pictures.push_back(op::read_image<op::u8, op::Rgb>(argv[k], stream));
  return pictures;
}

inline auto bright_parts() { return op::gray() | op::compare(110, op::When::greater); }

/// Black for label 0, and a scrambled colour for each other.
inline auto in_colours() {
  return op::bit_and(0xffff) | op::duplicate_channel<op::Rgb>() | op::multiply({97, 173, 59}) | op::bit_and(0xff) |
         op::convert<op::u8>();
}

inline int report(const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
