// A processor's own prefetching follows neither a tile's short rows, nor memory that is touched in bursts. Asking for a
// whole run at once would stall as well, so the requests are spread over the work on a row.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <onepass/element.hpp>
#include <utility>

#include "base/cache_line.hpp"
#include "base/math.hpp"

namespace onepass::cpu {

class Prefetcher {
 public:
  /// Where a series of runs last was, and how far ahead it was followed.
  struct Trail {
    std::uintptr_t address = 0;
    std::uintptr_t bytes = 0;
    std::uintptr_t lead = 0;
  };

  /// Expects the series to move on as it last did, and notes the run after next.
  void follow(Trail& trail, const std::byte* run, i64 bytes, int planes, i64 plane_step) {
    constexpr std::uintptr_t small_gap = 256;
    const auto address = reinterpret_cast<std::uintptr_t>(run);
    const std::uintptr_t step = address - trail.address;
    // Runs that follow each other keep one lead, though the last of a row is shorter.
    const bool adjoins = step - trail.bytes <= small_gap;
    const std::uintptr_t lead = adjoins ? std::max(2 * step, trail.lead) : 2 * step;
    trail = {address, static_cast<std::uintptr_t>(bytes), adjoins ? lead : 0};
    for (int plane = 0; step != 0 && plane < planes && end_ - next_ < ranges_.size(); ++plane) {
      const i64 lines = ceil_div(bytes, cache_line_bytes);
      ranges_[end_++ % ranges_.size()] = {address + lead + plane * plane_step, lines};
      waiting_ += lines;
    }
  }

  /// Requests a share of what waits.
  void tick() {
    ++ticks_;
    for (i64 quota = share_; quota > 0 && next_ != end_;) {
      auto& [address, lines] = ranges_[next_ % ranges_.size()];
      const i64 count = std::min(quota, lines);
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the guess may lie outside any array
      const auto* first = reinterpret_cast<const char*>(address);
#pragma GCC unroll 4
      for (i64 line = 0; line < count; ++line) __builtin_prefetch(first + line * cache_line_bytes);
      address += count * cache_line_bytes;
      quota -= count;
      lines -= count;
      if (lines == 0) ++next_;
    }
  }

  /// The next row is taken to be like this one.
  void end_row() { share_ = static_cast<int>(std::exchange(waiting_, 0)) / std::max(std::exchange(ticks_, 0), 1) + 1; }

 private:
  struct Range {
    std::uintptr_t address;
    i64 lines;
  };

  std::array<Range, 32> ranges_{};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  /// The lines noted, and the ticks, in this row.
  i64 waiting_ = 0;
  int ticks_ = 0;
  int share_ = 0;
};

}  // namespace onepass::cpu
