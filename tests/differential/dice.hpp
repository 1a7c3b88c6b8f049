// Random choices that need no knowledge of a graph. They do not depend on the standard library, so a seed means the
// same everywhere.
#pragma once

#include <random>

#include "recipe.hpp"

namespace onepass::test {

class Dice {
 public:
  explicit Dice(u32 seed) : random_(seed) {}

  i64 between(i64 low, i64 high) { return low + static_cast<i64>(random_() % (high - low + 1)); }
  bool one_in(i64 count) { return between(1, count) == 1; }
  template <class Range>
  auto among(const Range& range) {
    return *(std::begin(range) + between(0, std::ssize(range) - 1));
  }
  template <class T>
  T among(std::initializer_list<T> list) {
    return among<std::initializer_list<T>>(list);
  }

  /// Mostly tiny; at times past a strip, a warp or a tile in one direction.
  Size size();
  /// Changes the element type, the channels or the way that they are stored.
  void vary(Format& format);
  Layout layout();
  Number number();
  /// Another value for a parameter, given the present one.
  Operand value(const Parameter& parameter, Operand present);

 private:
  std::string formula(int depth);

  std::mt19937 random_;
};

}  // namespace onepass::test
