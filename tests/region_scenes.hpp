// Inputs that are hard on region algorithms, and plain answers that several tests need.
#pragma once

#include <random>

#include "cases/region_patterns.hpp"
#include "support.hpp"

namespace onepass::test {

inline Host drawn(double (*pattern)(i64, i64, int, Size), Size size, int channels = 1, Type type = Type::u8) {
  return make_host(image_shape(type, channels, size), [&](i64 x, i64 y, int c) { return pattern(x, y, c, size); });
}

/// `zeros` of the pixels are 0, and the others 1 to `levels`.
inline Host speckles(Size size, double zeros, int levels = 1) {
  std::mt19937 random(size.width + 1000 * size.height);
  return make_host(image_shape(Type::u8, 1, size),
                   [&](i64, i64, int) { return 0x1p-32 * random() < zeros ? 0 : 1 + random() % levels; });
}

inline std::vector<Host> hard_scenes() {
  std::vector<Host> scenes;
  for (const Size size : {Size{1, 1}, Size{1, 70}, Size{70, 1}, Size{3, 45}, Size{32, 9}, Size{64, 33}, Size{97, 67}}) {
    for (const double zeros : {0.0, 0.02, 0.45, 1.0}) scenes.push_back(speckles(size, zeros));
    scenes.push_back(speckles(size, 0.2, 3));
    scenes.push_back(drawn(bench::spiral, size));
    scenes.push_back(make_host(image_shape(Type::u8, 1, size), [](i64 x, i64 y, int) { return (x + y) % 2; }));
  }
  return scenes;
}

/// The raster indices of a pixel's neighbours, in order.
inline std::vector<i64> neighbours_of(i64 pixel, Size size, int connectivity) {
  std::vector<i64> found;
  for (int k = 0; k < 9; ++k) {
    const i64 x = pixel % size.width + k % 3 - 1;
    const i64 y = pixel / size.width + k / 3 - 1;
    if (k != 4 && (connectivity == 8 || k % 2 == 1) && x >= 0 && y >= 0 && x < size.width && y < size.height)
      found.push_back(y * size.width + x);
  }
  return found;
}

/// Labels by search, in raster order. Pixels that are not `joined` to themselves get 0.
inline Host components_of(Size size, int connectivity, const std::function<bool(i64, i64)>& joined) {
  Host labels{image_shape(Type::i32, 1, size), std::vector<Number>(size.width * size.height)};
  int count = 0;
  for (i64 start = 0; start < std::ssize(labels.values); ++start) {
    if (labels.values[start] != 0 || !joined(start, start)) continue;
    labels.values[start] = ++count;
    for (std::vector<i64> open{start}; !open.empty();) {
      const i64 pixel = open.back();
      open.pop_back();
      for (const i64 other : neighbours_of(pixel, size, connectivity)) {
        if (labels.values[other] != 0 || !joined(pixel, other)) continue;
        labels.values[other] = count;
        open.push_back(other);
      }
    }
  }
  return labels;
}

/// The sweep compiles these steps for the GPU.
class OnDeviceUncompiled : public OnDevice {
 protected:
  OnDeviceUncompiled() { skip_gpu_compiles(); }
};

}  // namespace onepass::test
