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

bool is_followed(Coordinates columns, int count, i64 width) {
  const auto last_column = static_cast<i32>(width - 1);
  i32 at_end = 0;
  for (int i = 0; i < (columns.wide ? count : 1); ++i) at_end |= columns.values[i] == last_column ? 1 : 0;
  return at_end == 0;
}

std::pair<int, int> consecutive_middle(const i32* columns, int count) {
  const int max_broken = count / 2;
  const i32 offset = columns[count / 2] - count / 2;
  if (count > 2 && columns[count / 2 + 1] != columns[count / 2] + 1) return {0, 0};
  int first = 0;
  int last = count;
  while (first < max_broken && columns[first] - first != offset) ++first;
  while (last > max_broken + 1 && columns[last - 1] - (last - 1) != offset) --last;
  i32 differences = 0;
  for (int i = first; i < last; ++i) differences |= (columns[i] - i) ^ offset;
  return differences == 0 && 2 * (last - first) > count ? std::pair(first, last) : std::pair(0, 0);
}

}  // namespace onepass::cpu
