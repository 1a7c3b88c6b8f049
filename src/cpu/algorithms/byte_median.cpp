// Large medians of 8-bit images. A task is one channel's column through one band.

#include "algorithms/median_walk.hpp"
#include "algorithms/slide_rules.hpp"
#include "base/fold.hpp"
#include "base/math.hpp"
#include "base/parallel.hpp"
#include "base/shape.hpp"
#include "cpu/algorithm.hpp"

namespace onepass::cpu {
namespace {

void walk_column(const plan::Call& call, i64 item, int channel, int x, int top, int bottom) {
  const plan::Tensor& in = call.inputs[0];
  const Extents window = Extents::of(call.numbers);
  const auto width = static_cast<int>(in.shape.width);
  const auto height = static_cast<int>(in.shape.height);
  const bool has_colour = call.options.get<Border>() == Border::constant;
  const int border = has_colour ? 0 : static_cast<int>(call.options.get<Border>());
  const int sign = in.shape.type == Type::i8 ? 0x80 : 0;
  const i64 step = pixel_step(in.shape);
  const auto start_of = [&](const plan::Tensor& tensor) {
    return in.shape.planar ? tensor.row<u8>(0, item, channel) : tensor.row<u8>(0, item) + channel;
  };
  const u8* source = start_of(in);
  const i64 pitch = in.strides.row;
  const auto read_inside = [=](int dx, int y) { return source[y * pitch + (x + dx) * step] ^ sign; };
  const auto read_anywhere = [&](int dx, int y) {
    const int column = fold_coordinate(x + dx, width, border);
    const int row = fold_coordinate(y, height, border);
    if (has_colour && (column != x + dx || row != y)) return call.inputs[1].row<u8>(0, item)[channel] ^ sign;
    return read_inside(column - x, row);
  };
  u8* target = start_of(call.outputs[0]) + x * step;
  const auto write = [&](int y, int key) { target[y * call.outputs[0].strides.row] = static_cast<u8>(key ^ sign); };
  std::array<int, byte_values> counts;
  const auto count = [&](int key) -> int& { return counts[key]; };
  if (x >= window.left && x + window.right < width && top >= window.above && bottom + window.below <= height) {
    walk_medians(window, top, bottom, count, read_inside, write);
  } else {
    walk_medians(window, top, bottom, count, read_anywhere, write);
  }
}

void byte_median(const plan::Call& call) {
  const Shape& shape = call.inputs[0].shape;
  const i64 band = median_band_rows(Extents::of(call.numbers).height());
  const i64 bands = ceil_div(shape.height, band);
  in_parallel(i64{0}, shape.items * bands * shape.width * shape.channels, [&](i64 task) {
    const i64 column = task / shape.channels;
    const i64 top = column / shape.width % bands * band;
    walk_column(call, column / shape.width / bands, static_cast<int>(task % shape.channels),
                static_cast<int>(column % shape.width), static_cast<int>(top),
                static_cast<int>(std::min(top + band, shape.height)));
  });
}

const Algorithm algorithm("byte_median", byte_median);

}  // namespace
}  // namespace onepass::cpu
