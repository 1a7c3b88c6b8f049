// What both devices share of a sliding window. NVRTC compiles this text too, so it includes nothing.
//
// Floats are added in one order on both devices, and nothing is ever subtracted, so a sum cannot drift and a NaN stays
// within its windows. Down the columns, the rows go in segments: each window is the rows that it has of the segment's
// first window, added upwards, plus those below that, added downwards (van Herk, Gil and Werman). Along a row, runs
// double in length, and a window takes one run for each bit of its width.
#pragma once

namespace onepass {

enum class Slide : unsigned char { sum, mean, least, greatest };

constexpr bool adds(Slide slide) { return slide == Slide::sum || slide == Slide::mean; }

struct SlideSpec {
  Slide slide;
  /// A Border, and the Type in which values are combined.
  unsigned char border;
  unsigned char total;
};

/// How far a window extends from its pixel.
struct Extents {
  int left;
  int right;
  int above;
  int below;

  /// From an opaque filter's numbers.
  template <class Numbers>
  static Extents of(const Numbers& numbers) {
    return {static_cast<int>(numbers[0]), static_cast<int>(numbers[1]), static_cast<int>(numbers[2]),
            static_cast<int>(numbers[3])};
  }
  constexpr int width() const { return left + right + 1; }
  constexpr int height() const { return above + below + 1; }
  constexpr int area() const { return width() * height(); }
};

/// Segments up to this long stay in a GPU's shared memory, which is worth reading a row a few more times.
constexpr int short_segment_rows = 32;

constexpr int segment_rows(int window_height) {
  return window_height > short_segment_rows && window_height <= 4 * short_segment_rows ? short_segment_rows
                                                                                       : window_height;
}

/// Rounded half to even.
template <class Integer>
constexpr Integer rounded_quotient(Integer total, int area) {
  const Integer size = total < 0 ? -total : total;
  const Integer quotient = size / area;
  const Integer rounded = quotient + (2 * (size - quotient * area) + (quotient & 1) > area ? 1 : 0);
  return total < 0 ? -rounded : rounded;
}

/// What a GPU needs to cut an image into strips and bands, a warp for each.
struct StripLayout {
  Extents window;
  /// The pixels that a strip reads before its first result, and the results that it has. Both are whole runs.
  int halo;
  int columns;
  int band_rows;
  unsigned strips;
  unsigned bands;
  unsigned planes;
  /// A mean is the high word of (sum + half the area) * multiplier, shifted right.
  unsigned multiplier;
  int shift;
};

/// The pixels of a strip's row that one lane holds.
constexpr int strip_run = 16;

constexpr int column_pass_threads = 128;

}  // namespace onepass
