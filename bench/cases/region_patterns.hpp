// Pictures for steps whose time depends on what they see. The tests share them.
#pragma once

#include <algorithm>
#include <onepass/shape.hpp>

namespace onepass::bench {

/// Like a photo: shaded objects with sharp outlines, patches of texture, and grain.
inline double photo(i64 x, i64 y, int channel, Size /*size*/) {
  const auto wave = [](i64 at, i64 period) {
    const i64 phase = at % period;
    return 2 * phase < period ? phase : period - phase;
  };
  const i64 shape = wave(x + wave(y, 170), 260) + wave(y + wave(x, 230), 310);
  u32 grain = static_cast<u32>(x * 7919 + y * 104729 + channel) * 2654435761U;
  grain = (grain ^ grain >> 15) * 2246822519U >> 24;
  const i64 shade = wave(x + 2 * y + 300L * channel, 1500) / 8;
  return static_cast<double>(shade + (shape > 140 ? 90 + grain / 64 : shape < 70 ? 20 + grain / 5 : 10 + grain / 64));
}

/// One line of 255, a pixel wide, from the top left corner to the centre.
inline double spiral(i64 x, i64 y, int /*channel*/, Size size) {
  const i64 ring = std::min({x, y, size.width - 1 - x, size.height - 1 - y});
  return (ring % 2 == 0) != (x == ring && y == ring + 1) ? 255 : 0;
}

/// A wider one that is faint, except at its start.
inline double faint_spiral(i64 x, i64 y, int channel, Size size) {
  const double level = spiral(x / 4, y / 4, channel, {(size.width + 3) / 4, (size.height + 3) / 4});
  return x + y < 8 ? level : level / 15;
}

}  // namespace onepass::bench
