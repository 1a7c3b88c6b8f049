// Maps a coordinate into an image. Both back ends compile this text, so it includes nothing.
#pragma once

namespace onepass {

/// Kept out of line, since a GPU takes many instructions and registers for a remainder.
__attribute__((noinline)) constexpr int fold_from_afar(int coordinate, int size, int period) {
  const int remainder = coordinate % period;
  const int phase = remainder < 0 ? remainder + period : remainder;
  return phase < size ? phase : 2 * size - phase - (period == 2 * size ? 1 : 2);
}

/// `border` is a Border other than `constant`.
constexpr int fold_coordinate(int coordinate, int size, int border) {
  constexpr int replicate = 0;
  constexpr int reflect = 2;
  constexpr int wrap = 4;
  if (border == replicate) {
    const int not_negative = coordinate < 0 ? 0 : coordinate;
    return not_negative < size - 1 ? not_negative : size - 1;
  }
  const int period = border == wrap ? size : border == reflect || size == 1 ? 2 * size : 2 * size - 2;
  const int repeated = border == reflect ? 1 : 0;
  const int once = coordinate < 0      ? (border == wrap ? coordinate + size : -repeated - coordinate)
                   : coordinate < size ? coordinate
                   : border == wrap    ? coordinate - size
                                       : 2 * size - 2 + repeated - coordinate;
  return static_cast<unsigned>(once) < static_cast<unsigned>(size) ? once : fold_from_afar(coordinate, size, period);
}

}  // namespace onepass
