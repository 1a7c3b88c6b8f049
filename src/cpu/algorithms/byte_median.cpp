// Large medians of 8-bit images. A task is one channel of one tile.

#include <algorithm>

#include "algorithms/slide_rules.hpp"
#include "base/fold.hpp"
#include "base/parallel.hpp"
#include "base/shape.hpp"
#include "cpu/algorithm.hpp"
#include "cpu/row_medians.hpp"
#include "cpu/tile_grid.hpp"

namespace onepass::cpu {
namespace {

void filter_tile(const plan::Call& call, i64 item, int channel, const Rect& rect) {
  const plan::Tensor& in = call.inputs[0];
  const Extents window = Extents::of(call.numbers);
  const bool has_colour = call.options.get<Border>() == Border::constant;
  const u8 colour = has_colour ? call.inputs[1].row<u8>(0, item)[channel] : 0;
  const int sign = in.shape.type == Type::i8 ? 0x80 : 0;
  const i64 step = pixel_step(in.shape);
  const auto row_of = [&](const plan::Tensor& tensor, i64 y) {
    return in.shape.planar ? tensor.row<u8>(y, item, channel) : tensor.row<u8>(y, item) + channel;
  };
  // Negative where the colour shows.
  const auto folded = [&](i64 place, i64 size) -> i64 {
    if (has_colour) return place < size ? place : -1;
    return fold_coordinate(static_cast<int>(place), static_cast<int>(size),
                           static_cast<int>(call.options.get<Border>()));
  };
  std::vector<i64> columns(rect.width + window.left + window.right);
  for (i64 k = 0; k < std::ssize(columns); ++k) columns[k] = folded(rect.x - window.left + k, in.shape.width) * step;

  const auto read = [&](i64 y, std::span<u8> keys) {
    const i64 source = folded(rect.y - window.above + y, in.shape.height);
    const u8* row = source < 0 ? nullptr : row_of(in, source);
    std::ranges::transform(columns, keys.begin(),
                           [=](i64 at) { return (row == nullptr || at < 0 ? colour : row[at]) ^ sign; });
  };
  const auto write = [&](i64 y, std::span<const u8> medians) {
    u8* row = row_of(call.outputs[0], rect.y + y) + rect.x * step;
    for (i64 x = 0; x < rect.width; ++x) row[x * step] = medians[x] ^ sign;
  };
  find_medians({{rect.width, rect.height}, {window.width(), window.height()}, read, write});
}

void byte_median(const plan::Call& call) {
  const Shape& shape = call.inputs[0].shape;
  const Extents window = Extents::of(call.numbers);
  // Large enough to make up for the halo.
  const TileGrid grid(shape.size(), {256 + 2 * i64{window.width()}, 64 + 2 * i64{window.height()}},
                      TileGrid::Order::across);
  in_parallel(i64{0}, shape.items * grid.per_item() * shape.channels, [&](i64 task) {
    const Tile tile = grid[task / shape.channels];
    filter_tile(call, tile.item, static_cast<int>(task % shape.channels), tile.rect);
  });
}

const Algorithm algorithm("byte_median", byte_median);

}  // namespace
}  // namespace onepass::cpu
