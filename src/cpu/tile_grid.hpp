// Numbers the tiles of equally sized items, so that threads can share them out.
#pragma once

#include <algorithm>
#include <onepass/shape.hpp>

#include "base/math.hpp"

namespace onepass::cpu {

struct Tile {
  i64 item;
  Rect rect;
};

class TileGrid {
 public:
  enum class Order : std::uint8_t { across, down };

  TileGrid(Size size, Size step, Order order)
      : size_(size),
        step_(step),
        order_(order),
        across_(std::max<i64>(ceil_div(size.width, step.width), 1)),
        down_(std::max<i64>(ceil_div(size.height, step.height), 1)) {}

  /// An empty item has one empty tile.
  i64 per_item() const { return across_ * down_; }

  Tile operator[](i64 index) const {
    const i64 place = index % per_item();
    const i64 x = (order_ == Order::down ? place / down_ : place % across_) * step_.width;
    const i64 y = (order_ == Order::down ? place % down_ : place / across_) * step_.height;
    return {index / per_item(),
            {x, y, std::min(step_.width, size_.width - x), std::min(step_.height, size_.height - y)}};
  }

 private:
  Size size_;
  Size step_;
  Order order_;
  i64 across_;
  i64 down_;
};

}  // namespace onepass::cpu
