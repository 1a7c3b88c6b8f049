// A processor's own prefetching follows neither a tile's short rows, nor memory that is touched in bursts. Asking for a
// whole run at once would stall as well, so the requests are spread over the work on a row.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <onepass/element.hpp>
#include <span>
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
    if (step != 0) expect(address + lead, bytes, planes, plane_step);
  }

  /// Notes a run that is needed soon.
  void expect(std::uintptr_t address, i64 bytes, int planes, i64 plane_step) {
    for (int plane = 0; plane < planes && end_ - next_ < ranges_.size(); ++plane) {
      const i64 lines = ceil_div(bytes, cache_line_bytes);
      ranges_[end_++ % ranges_.size()] = {address + plane * plane_step, lines};
      waiting_ += lines;
    }
  }

  /// Requests a share of what waits.
  void tick() {
    ++ticks_;
    for (i64 quota = share_; quota > 0 && next_ != end_;) {
      auto& [address, lines] = ranges_[next_ % ranges_.size()];
      const i64 count = std::min(quota, lines);
      request(address, count);
      address += count * cache_line_bytes;
      quota -= count;
      lines -= count;
      if (lines == 0) ++next_;
    }
  }

  [[gnu::always_inline]] static void request_now(const std::byte* run, i64 bytes) {
    request(reinterpret_cast<std::uintptr_t>(run), bytes / cache_line_bytes + 1);
  }

  static constexpr i64 usual_lead = 6144;

  /// Notes a run that is too long to request before its turn. A chain keeps `lead` bytes ahead of its place in it.
  void accompany(const std::byte* run, i64 lane_bytes, i64 lead = usual_lead) {
    if (long_count_ < long_runs_.size())
      long_runs_[long_count_++] = {reinterpret_cast<std::uintptr_t>(run) + lead, lane_bytes};
  }

  void end_runs() { long_count_ = 0; }

  [[gnu::always_inline]] void keep_ahead_of(i64 lane, i64 lanes) const {
    for (const auto [ahead, lane_bytes] : std::span(long_runs_).first(long_count_))
      request(ahead + lane * lane_bytes, lanes * lane_bytes / cache_line_bytes);
  }

  /// The next row is taken to be like this one.
  void end_row() {
    share_ = static_cast<int>(std::exchange(waiting_, 0)) / std::max(std::exchange(ticks_, 0), 1) + 1;
    end_runs();
  }

 private:
  struct Range {
    std::uintptr_t address;
    i64 lines;
  };

  struct LongRun {
    std::uintptr_t ahead;
    i64 lane_bytes;
  };

  /// GCC takes a function that only prefetches to do nothing, and drops calls to it.
  [[gnu::always_inline]] static void request(std::uintptr_t address, i64 lines) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the guess may lie outside any array
    const auto* first = reinterpret_cast<const char*>(address);
#pragma GCC unroll 4
    for (i64 line = 0; line < lines; ++line) __builtin_prefetch(first + line * cache_line_bytes);
  }

  std::array<LongRun, 8> long_runs_{};
  std::size_t long_count_ = 0;
  std::array<Range, 32> ranges_{};
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  /// The lines noted, and the ticks, in this row.
  i64 waiting_ = 0;
  int ticks_ = 0;
  int share_ = 0;
};

}  // namespace onepass::cpu
