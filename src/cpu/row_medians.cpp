// Medians of bytes from a histogram for each column (Perreault and Hébert). The counts are running totals, so that
// finding a rank takes two comparisons of vectors.
#include "cpu/row_medians.hpp"

#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_medians.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t group_size = 16;

/// For each value, the keys of its group up to it. Then for each group, the keys up to its end.
template <class Count>
struct alignas(64) Histogram {
  static constexpr std::size_t groups_at = 256;
  static constexpr hn::CappedTag<Count, group_size> tag{};
  std::array<Count, groups_at + group_size> counts{};

  void add(std::size_t key, Count amount) {
    add_from(key / group_size * group_size, key % group_size, amount);
    add_from(groups_at, key / group_size, amount);
  }

  void trade(const Histogram& entering, const Histogram& leaving) {
    for (std::size_t k = 0; k < counts.size(); ++k) counts[k] += entering.counts[k] - leaving.counts[k];
  }

  u8 key_at(Count rank) const {
    const std::size_t group = count_up_to(groups_at, rank);
    const Count before = group == 0 ? 0 : counts[groups_at + group - 1];
    return group * group_size + count_up_to(group * group_size, rank - before);
  }

  void add_from(std::size_t start, Count first, Count amount) {
    for (std::size_t k = 0; k < group_size; k += Lanes(tag)) {
      const auto change = IfThenZeroElse(Lt(Iota(tag, k), Set(tag, first)), Set(tag, amount));
      StoreU(Add(LoadU(tag, &counts[start + k]), change), tag, &counts[start + k]);
    }
  }

  std::size_t count_up_to(std::size_t start, Count rank) const {
    std::size_t above = 0;
    for (std::size_t k = 0; k < group_size; k += Lanes(tag))
      above += CountTrue(tag, Lt(Set(tag, rank), LoadU(tag, &counts[start + k])));
    return group_size - above;
  }
};

template <class Count>
void medians_of(const MedianTile& tile) {
  const auto [width, height] = tile.window;
  const i64 span = tile.size.width + width - 1;
  const Histogram<Count> empty;
  std::vector<Histogram<Count>> columns(span);
  std::vector<u8> keys(span);
  const auto count_row = [&](i64 y, int amount) {
    tile.read(y, keys);
    for (i64 x = 0; x < span; ++x) columns[x].add(keys[x], amount);
  };
  for (i64 y = 0; y < height - 1; ++y) count_row(y, 1);
  for (i64 y = 0; y < tile.size.height; ++y) {
    count_row(y + height - 1, 1);
    Histogram<Count> window;
    for (i64 x = 0; x < span; ++x) {
      window.trade(columns[x], x < width ? empty : columns[x - width]);
      if (x >= width - 1) keys[x - (width - 1)] = window.key_at(width * height / 2);
    }
    tile.write(y, std::span(keys).first(tile.size.width));
    count_row(y, -1);
  }
}

}  // namespace

void medians(const MedianTile& tile) {
  (tile.window.width * tile.window.height <= 0xffff ? medians_of<u16> : medians_of<u32>)(tile);
}

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(medians);

void find_medians(const MedianTile& tile) { HWY_DYNAMIC_DISPATCH(medians)(tile); }

}  // namespace onepass::cpu
#endif
