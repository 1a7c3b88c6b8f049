// Radial profiles. Each ring gathers its own pixels, in an order that is the same on both devices. Both back ends
// compile this text, so it includes nothing.
#pragma once

namespace onepass::algorithms {

/// Concentric ellipses. `dy` rows from the centre, the one of radius r reaches sqrt(by_radius r^2 - by_row dy^2) to
/// each side of x + slant dy.
struct Rings {
  double x;
  double y;
  double slant;
  double by_radius;
  double by_row;
};

/// Measured from the first value, so that a large mean does not swamp a small deviation.
struct alignas(16) RingTotals {
  double count = 0;
  double shift = 0;
  double sum = 0;
  double squares = 0;

  /// It has no branch, so a GPU can overlap several.
  constexpr void add(double value, bool counts = true) {
    shift = count == 0 && counts && value - value == 0 ? value : shift;
    const double offset = counts ? value - shift : 0;
    count += counts ? 1 : 0;
    sum += offset;
    squares += offset * offset;
  }

  constexpr void merge(const RingTotals& other) {
    if (other.count == 0) return;
    if (count == 0) shift = other.shift;
    const double offset = other.shift - shift;
    count += other.count;
    squares += other.squares + offset * (2 * other.sum + other.count * offset);
    sum += other.sum + other.count * offset;
  }

  constexpr double mean() const { return shift + sum / count; }
  constexpr double variance() const {
    const double estimate = squares / count - (sum / count) * (sum / count);
    return estimate < 0 ? 0 : estimate;
  }
};

/// The rows are totalled in bands of this many. Then each group of bands is merged in order, and last the groups.
constexpr int ring_band_rows(int height) { return height <= 2048 ? 16 : (height + 127) / 128; }
constexpr int ring_group_bands = 8;
constexpr int max_ring_groups = 128 / ring_group_bands;

/// The columns from `first` to before `end`.
struct Columns {
  int first;
  int end;
};

constexpr double reach_squared(const Rings& rings, double radius, double dy) {
  return rings.by_radius * radius * radius - rings.by_row * dy * dy;
}

/// The columns of row `y` that are nearer than `radius`.
template <class Root>
constexpr Columns columns_within(const Rings& rings, double radius, int y, int width, const Root& root) {
  const double dy = y - rings.y;
  const double squared = reach_squared(rings, radius, dy);
  if (!(radius > 0 && squared > 0)) return {0, 0};
  const double reach = root(squared);
  const double middle = rings.x + rings.slant * dy;
  const double left = middle - reach;
  const double right = middle + reach;
  const int first = left < 0 ? 0 : left < width ? static_cast<int>(left) + 1 : width;
  const int last = right <= 0 ? 0 : right < width ? static_cast<int>(right) : width;
  return {first, last < width && last < right ? last + 1 : last};
}

/// The columns of a row whose distance rounds to one ring: `count` of them, to both sides of a hole.
struct alignas(16) RingRow {
  int first;
  int count;
  int hole;
  int skipped;

  constexpr int column(int index) const { return first + index + (first + index < hole ? 0 : skipped); }
};

template <class Root>
constexpr RingRow ring_row(const Rings& rings, int ring, int y, int width, const Root& root) {
  const Columns outer = columns_within(rings, ring + 0.5, y, width, root);
  if (outer.first >= outer.end) return {};
  const Columns hole = columns_within(rings, ring - 0.5, y, width, root);
  const int skipped = hole.first < hole.end ? hole.end - hole.first : 0;
  return {outer.first, outer.end - outer.first - skipped, hole.first, skipped};
}

}  // namespace onepass::algorithms
