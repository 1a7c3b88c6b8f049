// The benchmark's inputs: random, and with enough distinct frames to defeat the caches.
#pragma once

#include <onepass/onepass.hpp>

namespace onepass::bench {

inline constexpr Size video_size{1920, 1080};
inline constexpr Size tensor_size{640, 640};
inline constexpr Size crop_size{224, 224};
inline constexpr int box_count = 256;
inline constexpr std::array<float, 3> mean{123.7F, 116.3F, 103.5F};
inline constexpr std::array<float, 3> stddev{58.4F, 57.1F, 57.4F};
inline constexpr std::array<std::array<double, 3>, 2> ten_degrees{{{0.985, -0.174, 217}, {0.174, 0.985, -318}}};

struct Data {
  Data(const Stream& stream, Size size, int frames);

  Stream stream;
  Size size;
  int frames;
  Batch<u8, Rgb> rgb;
  Batch<u8, Rgb> other_rgb;
  Batch<u8> gray;
  Batch<u8> other_gray;
  Batch<f32> real;
  Batch<u8> nv12;
  /// Twice as many frames as the others.
  Batch<u8, Rgb> video;
  Batch<u8> nv12_video;
  std::array<Vector<f32>, 3> signals;
  /// What `tone` subtracts, multiplies by, adds and divides by.
  std::array<Constant<u8, Rgb>, 4> tones;
  /// A barrel distortion.
  Image<f32> map_x;
  Image<f32> map_y;
  std::vector<Box> boxes;
  Image<f32> device_boxes;
  std::vector<std::vector<double>> kernel;

  Size scaled(int numerator, int denominator) const {
    return {size.width * numerator / denominator, size.height * numerator / denominator};
  }
};

}  // namespace onepass::bench
