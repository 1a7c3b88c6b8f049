// The medians of a tile of bytes, in a time for each pixel that does not grow with the window.
#pragma once

#include <functional>
#include <onepass/shape.hpp>
#include <span>

namespace onepass::cpu {

struct MedianTile {
  Size size;
  Size window;
  /// A row of all that the tile's windows cover, counted from the top of that.
  std::function<void(i64 y, std::span<u8> keys)> read;
  std::function<void(i64 y, std::span<const u8> medians)> write;
};

void find_medians(const MedianTile& tile);

}  // namespace onepass::cpu
