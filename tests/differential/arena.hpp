// Arrays laid out in one block of random bytes, so that a stray write shows and a stray read changes a result.
#pragma once

#include <random>

#include "../support.hpp"
#include "recipe.hpp"

namespace onepass::test {

/// Where an array lies, in bytes from the start of the block.
struct Place {
  Shape shape;
  Strides strides;
  /// The first element, which is not the lowest if an axis is reversed.
  i64 first = 0;
  i64 end = 0;

  Place() = default;
  Place(const Shape& shape, const Layout& layout, i64 start);

  /// In the order of a Host's values.
  void for_each(const std::function<void(i64 byte, i64 x, i64 y, int channel, i64 item)>& visit) const;
  Array in(const Array& block) const {
    return block.alias(shape, strides, static_cast<std::byte*>(block.data()) + first);
  }
};

class Arena {
 public:
  explicit Arena(u32 seed) : random_(seed) {}

  /// An aligned address past all that is there, and past some guard bytes.
  i64 next() const;
  Place reserve(const Shape& shape, const Layout& layout, i64 start);
  void write(const Place& place, const Source& source);
  Array upload(const Stream& stream) const;

  /// The values at `results`. Throws if any other byte of `block` has changed.
  std::vector<Host> read_back(const Array& block, const std::vector<Place>& results, const Stream& stream) const;

 private:
  std::vector<std::byte> bytes_;
  std::mt19937_64 random_;
};

}  // namespace onepass::test
