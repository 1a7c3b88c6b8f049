// A processor's own prefetching follows neither a tile's short rows, nor memory that is touched in bursts.
#pragma once

#include <cstdint>
#include <onepass/element.hpp>
#include <utility>

namespace onepass::cpu {

inline constexpr int cache_line_bytes = 64;

/// Expects a series of runs to move on as it last did, and fetches the run after next.
class Prefetcher {
 public:
  void follow(const std::byte* run, i64 bytes, int planes, i64 plane_step) {
    const auto address = reinterpret_cast<std::uintptr_t>(run);
    const std::uintptr_t step = address - std::exchange(last_, address);
    if (step == 0) return;
    for (int plane = 0; plane < planes; ++plane) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the guess may lie outside any array
      const auto* ahead = reinterpret_cast<const char*>(address + 2 * step + plane * plane_step);
#pragma GCC unroll 4
      for (i64 offset = 0; offset < bytes; offset += cache_line_bytes) __builtin_prefetch(ahead + offset);
    }
  }

 private:
  std::uintptr_t last_ = 0;
};

}  // namespace onepass::cpu
