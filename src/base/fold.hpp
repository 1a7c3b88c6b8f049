// Maps a coordinate into an image. Both back ends compile this text, so it includes nothing.
#pragma once

namespace onepass {

/// `border` is a Border other than `constant`.
constexpr int fold_coordinate(int coordinate, int size, int border) {
  constexpr int replicate = 0;
  constexpr int reflect = 2;
  constexpr int wrap = 4;
  if (border == replicate) {
    const int not_negative = coordinate < 0 ? 0 : coordinate;
    return not_negative < size - 1 ? not_negative : size - 1;
  }
  if (static_cast<unsigned>(coordinate) < static_cast<unsigned>(size)) return coordinate;
  const int period = border == wrap ? size : border == reflect || size == 1 ? 2 * size : 2 * size - 2;
  const int remainder = coordinate % period;
  const int phase = remainder < 0 ? remainder + period : remainder;
  return phase < size ? phase : 2 * size - phase - (period == 2 * size ? 1 : 2);
}

}  // namespace onepass
