// The medians of one column of bytes, from a histogram that slides down it (Huang, Yang and Tang). NVRTC compiles this
// text too, so it includes nothing.
#pragma once

namespace onepass {

constexpr int byte_values = 256;

/// For the rows from `top` to before `bottom`. `counts(key)` is a counter, `read(dx, y)` gives a key at any row, and
/// `write(y, key)` takes a result.
template <class Window, class Counts, class Read, class Write>
constexpr void walk_medians(const Window& window, int top, int bottom, Counts counts, Read read, Write write) {
  const int rank = window.area() / 2;
  int median = 0;
  int lower = 0;
  const auto count_row = [&](int y, int change) {
    for (int dx = -window.left; dx <= window.right; ++dx) {
      const int key = read(dx, y);
      counts(key) += change;
      lower += key < median ? change : 0;
    }
  };
  for (int key = 0; key < byte_values; ++key) counts(key) = 0;
  for (int y = top - window.above; y < top + window.below; ++y) count_row(y, 1);
  for (int y = top; y < bottom; ++y) {
    count_row(y + window.below, 1);
    while (lower > rank) lower -= counts(--median);
    while (lower + counts(median) <= rank) lower += counts(median++);
    write(y, median);
    count_row(y - window.above, -1);
  }
}

/// Long enough to make up for filling the first window.
constexpr int median_band_rows(int window_height) { return window_height < 16 ? 32 : 2 * window_height; }

}  // namespace onepass
