#include "data.hpp"

#include <random>

namespace onepass::bench {
namespace {

class Noise {
 public:
  explicit Noise(const Stream& stream) : stream_(stream) {}

  template <class Layout>
  Batch<u8, Layout> batch(i64 items, Size size) {
    return {items, size, bytes(items * size.width * size.height * Layout::channels), stream_};
  }

  Vector<f32> signal(i64 length) {
    return run(stream_, Vector<u8>(bytes(length), stream_) | convert<f32>() | divide(255));
  }

 private:
  /// Each array starts elsewhere in one pool.
  std::span<const u8> bytes(i64 count) {
    start_ += 1001;
    while (std::ssize(words_) * 8 < start_ + count) words_.push_back(random_());
    return {reinterpret_cast<const u8*>(words_.data()) + start_, static_cast<std::size_t>(count)};
  }

  const Stream& stream_;
  std::mt19937_64 random_{1};
  std::vector<std::uint64_t> words_;
  i64 start_ = 0;
};

}  // namespace

Data::Data(const Stream& stream, Size size, int frames) : stream(stream), size(size), frames(frames) {
  Noise noise(stream);
  rgb = noise.batch<Rgb>(frames, size);
  other_rgb = noise.batch<Rgb>(frames, size);
  gray = noise.batch<Gray>(frames, size);
  other_gray = noise.batch<Gray>(frames, size);
  real = run(stream, gray | convert<f32>() | add(other_gray | convert<f32>() | divide(256)));
  nv12 = noise.batch<Gray>(frames, {size.width / 2 * 2, size.height / 2 * 3});
  video = noise.batch<Rgb>(i64{2} * frames, video_size);
  nv12_video = noise.batch<Gray>(i64{2} * frames, {video_size.width, video_size.height / 2 * 3});
  for (Vector<f32>& signal : signals) signal = noise.signal(i64{frames} << 22);
  tones = {{{{10, 20, 30}, stream}, {{3, 5, 7}, stream}, {{9, 8, 7}, stream}, {{2, 3, 4}, stream}}};

  const auto width = static_cast<float>(size.width);
  const auto height = static_cast<float>(size.height);
  std::vector<f32> columns;
  std::vector<f32> rows;
  for (i64 y = 0; y < size.height; ++y) {
    for (i64 x = 0; x < size.width; ++x) {
      const float across = static_cast<float>(x) - width / 2;
      const float down = static_cast<float>(y) - height / 2;
      const float pull = 1 - 0.2F * (across * across + down * down) / (width * width);
      columns.push_back(width / 2 + across * pull);
      rows.push_back(height / 2 + down * pull);
    }
  }
  map_x = {size, columns, stream};
  map_y = {size, rows, stream};

  // At 4K the sides run from 64 to 400.
  const auto scale = [&](int pixels, i64 side, int at_4k) {
    const i64 scaled = pixels * side / at_4k;
    return static_cast<float>(scaled);
  };
  for (int k = 0; k < box_count; ++k) {
    boxes.push_back({scale(k * 131 % 3400, size.width, 3840), scale(k * 71 % 1700, size.height, 2160),
                     2 + scale(62 + k * 37 % 336, size.width, 3840), 2 + scale(62 + k * 53 % 336, size.height, 2160)});
  }
  device_boxes = upload_boxes(boxes, stream);

  std::mt19937 random(2);
  kernel.assign(7, std::vector<double>(7));
  for (auto& row : kernel) {
    for (double& weight : row) weight = std::uniform_real_distribution(0.0, 0.04)(random);
  }
}

}  // namespace onepass::bench
