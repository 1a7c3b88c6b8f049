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
struct RingTotals {
  double count = 0;
  double shift = 0;
  double sum = 0;
  double squares = 0;

  constexpr void add(double value) {
    if (count == 0 && value - value == 0) shift = value;
    count += 1;
    sum += value - shift;
    squares += (value - shift) * (value - shift);
  }

  constexpr void merge(const RingTotals& other) {
    if (count == 0) shift = other.shift;
    const double offset = other.count == 0 ? 0 : other.shift - shift;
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

/// The rows are totalled in bands of this many, which are then merged in order.
constexpr int ring_band_rows(int height) { return height <= 2048 ? 16 : (height + 127) / 128; }

/// The columns from `first` to before `end`.
struct Columns {
  int first;
  int end;
};

/// The columns of row `y` that are nearer than `radius`.
template <class Root>
constexpr Columns columns_within(const Rings& rings, double radius, int y, int width, const Root& root) {
  const double dy = y - rings.y;
  const double squared = rings.by_radius * radius * radius - rings.by_row * dy * dy;
  if (!(radius > 0 && squared > 0)) return {0, 0};
  const double reach = root(squared);
  const double middle = rings.x + rings.slant * dy;
  const double left = middle - reach;
  const double right = middle + reach;
  const int first = left < 0 ? 0 : left < width ? static_cast<int>(left) + 1 : width;
  const int last = right <= 0 ? 0 : right < width ? static_cast<int>(right) : width;
  return {first, last < width && last < right ? last + 1 : last};
}

/// Calls `visit(x)` for each column of row `y` whose distance rounds to `ring`.
template <class Root, class Visit>
constexpr void visit_ring(const Rings& rings, int ring, int y, int width, const Root& root, const Visit& visit) {
  const Columns outer = columns_within(rings, ring + 0.5, y, width, root);
  if (outer.first >= outer.end) return;
  const Columns hole = columns_within(rings, ring - 0.5, y, width, root);
  const int skipped = hole.first < hole.end ? hole.end - hole.first : 0;
  for (int x = outer.first; x < outer.end - skipped; ++x) visit(x < hole.first ? x : x + skipped);
}

}  // namespace onepass::algorithms
