#include "cpu/gather.hpp"

namespace onepass::cpu {
namespace {

template <i64 Bytes>
void gather(std::byte* __restrict run, const std::byte* base, const Strides& strides, const Places& at, int first,
            int last, bool followed) {
  const auto pick = [&](const auto& address) {
    i64 i = first;
    // A pixel of three elements moves as four. The next one overwrites the excess.
    if (Bytes % 3 == 0 && followed) {
#pragma GCC unroll 8
      for (; i + 1 < last; ++i) std::memcpy(run + i * Bytes, address(i), Bytes / 3 * 4);
    }
#pragma GCC unroll 4
    for (; i < last; ++i) std::memcpy(run + i * Bytes, address(i), Bytes);
  };
  const i64 row = strides.row;
  const i32* columns = at.x.values;
  const i32* rows = at.y.values;
  if (at.item.wide || !(at.x.wide || at.y.wide))
    return pick([&](int i) { return base + at.item[i] * strides.item + at.y[i] * row + at.x[i] * Bytes; });
  base += at.item[0] * strides.item + (at.x.wide ? 0 : at.x[0] * Bytes) + (at.y.wide ? 0 : at.y[0] * row);
  if (!at.y.wide) return pick([&](i64 i) { return base + columns[i] * Bytes; });
  if (!at.x.wide) return pick([&](i64 i) { return base + rows[i] * row; });
  pick([&](i64 i) { return base + rows[i] * row + columns[i] * Bytes; });
}

}  // namespace

Gather find_gather(int pixel_bytes) {
  switch (pixel_bytes) {
    case 1: return gather<1>;
    case 2: return gather<2>;
    case 3: return gather<3>;
    case 4: return gather<4>;
    case 6: return gather<6>;
    case 8: return gather<8>;
    case 12: return gather<12>;
    case 16: return gather<16>;
    case 24: return gather<24>;
    case 32: return gather<32>;
    case 48: return gather<48>;
    default: return gather<64>;
  }
}

}  // namespace onepass::cpu
