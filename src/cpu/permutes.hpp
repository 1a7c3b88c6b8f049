// Row kernels for processors that can permute the bytes of whole vectors (AVX-512 VBMI), which Highway 1.0 cannot ask
// for. One instruction then picks 64 bytes from anywhere in 128.
#pragma once

#include <vector>

#include "cpu/rows.hpp"

namespace onepass::cpu {

using ByteTable = std::array<u8, 256>;

/// Neighbouring lanes, whose pixels lie within one window of a row.
struct alignas(64) Pick {
  static constexpr int window_bytes = 128;
  /// For each byte of the lanes' first channel, where it is in the window.
  std::array<u8, 64> places;
  i64 window;
  /// The lanes' first byte, and a bit for each of their bytes.
  i64 first;
  std::uint64_t mask;
};

/// The picks that take `columns` from any row of `width` pixels, or none if the columns lie too far apart.
/// A window also holds the `followers` pixels after each picked one.
std::vector<Pick> plan_picks(std::span<const i32> columns, i64 width, int pixel_bytes, int element_bytes,
                             int followers = 0);

/// The f32 weights of a resample's taps: a row for each tap, with one weight or one for each lane.
struct TapWeights {
  const std::byte* first;
  i64 row_step;
  i64 taps;
  bool one_weight;

  static constexpr int max_group = 6;
  /// How many taps take their values from one window.
  int group() const { return static_cast<int>(ceil_div(taps, ceil_div(taps, max_group))); }
};

struct Permutes {
  /// For 2 to 4 channels.
  Split (*find_split)(int element_bytes, int channels);
  Join (*find_join)(int element_bytes, int channels);
  void (*look_up)(const ByteTable& table, const u8* indices, u8* entries, int count);
  /// From a row of pixels to a row for each of its 1 to 4 channels.
  void (*pick)(std::span<const Pick> picks, const std::byte* row, std::span<void* const> planes, int element_bytes);
  /// Like `anywhere`, which it falls back on for pixels that do not lie close together in a few rows.
  void (*gather_near)(void* words, const std::byte* image, const i32* x, const i32* y, WordLayout layout, int count,
                      GatherWords anywhere);
  /// Sums, in order, each tap's weight times the value that many after the picked one, where the weight is not zero.
  /// The values are a row for each of the sums' 1 to 4 channels, `row_step` bytes apart.
  void (*weigh_picks)(std::span<const Pick> picks, const std::byte* values, i64 row_step, const TapWeights& weights,
                      std::span<void* const> sums);
};

/// Null if the processor has no such instruction.
const Permutes* permutes();

}  // namespace onepass::cpu
