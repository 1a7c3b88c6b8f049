// Each label's area, box and centroid, from integer totals, which do not depend on the order of their terms.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

struct RegionTotals {
  i64 area = 0;
  i64 x_sum = 0;
  i64 y_sum = 0;
  /// The least of x, y, -x and -y.
  int bounds[4] = {greatest_int, greatest_int, greatest_int, greatest_int};
};

/// A member keeps two labels of its patch to itself, and a team as many as it has members. So a large region's totals
/// are not fought over.
template <int patch_rows>
struct TotalRegions {
  static constexpr int phases = 3;
  static constexpr int patch_columns = 4;
  static constexpr int patches_across = 32;
  static constexpr int columns = patches_across * patch_columns;
  static constexpr int rows = team_size / patches_across * patch_rows;

  /// Measured from the team's corner.
  struct Totals {
    int label;
    int area;
    int x_sum;
    int y_sum;
    int bounds[4];
    /// Spreads them over the banks.
    int unused;
  };
  struct Shared {
    Totals kept[team_size];
  };

  /// Measured from the patch's corner, with a bit for each column and row that has the label.
  struct Share {
    int label;
    int area;
    int x_sum;
    int y_sum;
    u32 columns;
    u32 rows;

    void add(int x, int y) { *this = {label, area + 1, x_sum + x, y_sum + y, columns | 1U << x, rows | 1U << y}; }
    Totals moved_by(int x, int y) const {
      return {label,
              area,
              x_sum + x * area,
              y_sum + y * area,
              {x + lowest_bit(columns), y + lowest_bit(rows), leading_zeros(columns) - 31 - x,
               leading_zeros(rows) - 31 - y},
              0};
    }
  };

  Plane<int> labels;
  Plane<RegionTotals> totals;
  /// Minus the greatest label.
  Plane<int> least;

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const int across = groups_of(columns, labels.width);
    const int left = team % across * columns;
    const int top = team / across * rows;
    if (phase == 0) {
      shared.kept[member] = {0, 0, 0, 0, {greatest_int, greatest_int, greatest_int, greatest_int}, 0};
    } else if (phase == 1) {
      const int x = member % patches_across * patch_columns;
      const int y = member / patches_across * patch_rows;
      measure_patch(left + x, top + y, item, [&](Share share) {
        if (share.area == 0) return;
        const Totals own = share.moved_by(x, y);
        if (!keep(own, shared)) hand_over(own, left, top, item);
      });
    } else if (shared.kept[member].label != 0) {
      hand_over(shared.kept[member], left, top, item);
    }
  }

  template <class Give>
  void measure_patch(int left, int top, int item, const Give& give) const {
    Share larger{};
    Share recent{};
    for (int y = 0; y < lesser(patch_rows, labels.height - top); ++y) {
      int own[patch_columns];
      UNROLLED(x, patch_columns) own[x] = left + x < labels.width ? labels(left + x, top + y, item) : 0;
      UNROLLED(x, patch_columns) {
        if (own[x] <= 0) continue;
        if (own[x] == larger.label) {
          larger.add(x, y);
          continue;
        }
        if (own[x] != recent.label) {
          const bool outgrown = recent.area > larger.area;
          give(outgrown ? larger : recent);
          if (outgrown) larger = recent;
          recent = {own[x], 0, 0, 0, 0, 0};
        }
        recent.add(x, y);
      }
    }
    give(larger);
    give(recent);
  }

  /// Unless another label has its place.
  static bool keep(const Totals& own, Shared& shared) {
    Totals& kept = shared.kept[own.label % team_size];
    const int holder = swap_in_team_if(kept.label, 0, own.label);
    if (holder != 0 && holder != own.label) return false;
    add_in_team(kept.area, own.area);
    add_in_team(kept.x_sum, own.x_sum);
    add_in_team(kept.y_sum, own.y_sum);
    UNROLLED(k, 4) lower_in_team(kept.bounds[k], own.bounds[k]);
    return true;
  }

  void hand_over(const Totals& own, int left, int top, int item) const {
    RegionTotals& region = totals(lesser(own.label, totals.width) - 1, item);
    // Read together, these take one wait.
    int seen[4];
    UNROLLED(k, 4) seen[k] = peek(region.bounds[k]);
    lower_to(least(0, item), -own.label);
    if (own.label > totals.width) return;
    add_to(region.area, i64{own.area});
    add_to(region.x_sum, i64{left} * own.area + own.x_sum);
    add_to(region.y_sum, i64{top} * own.area + own.y_sum);
    const int corner[4] = {left, top, -left, -top};
    UNROLLED(k, 4) lower_to(region.bounds[k], corner[k] + own.bounds[k], seen[k]);
  }
};

struct ClearTotals {
  Plane<RegionTotals> totals;
  Plane<int> least;

  void operator()(int index, int /*y*/, int item) const {
    totals(index, item) = {};
    if (index == 0) least(0, item) = 0;
  }
};

struct ReportRegions {
  Plane<RegionTotals> totals;
  Plane<int> least;
  Length length;
  Plane<i64> areas;
  Plane<int> boxes;
  Plane<f64> centroid_x;
  Plane<f64> centroid_y;

  void operator()(int index, int /*y*/, int item) const {
    const RegionTotals region = totals(index, item);
    const bool found = region.area > 0;
    const auto area = static_cast<f64>(found ? region.area : 1);
    areas.put(index, 0, item, region.area);
    UNROLLED(axis, 2) {
      boxes.put(axis, index, item, found ? region.bounds[axis] : 0);
      boxes.put(2 + axis, index, item, found ? 1 - region.bounds[2 + axis] - region.bounds[axis] : 0);
    }
    centroid_x.put(index, 0, item, static_cast<f64>(region.x_sum) / area);
    centroid_y.put(index, 0, item, static_cast<f64>(region.y_sum) / area);
    if (index != 0) return;
    const int greatest = -least(0, item);
    const int stored = lesser(greatest, totals.width);
    length.put(item, stored, greatest - stored);
  }
};

#ifndef __CUDACC_RTC__
/// Number 0 is the capacity.
template <class Machine>
void measure_regions(Machine& machine) {
  const auto labels = machine.template input<int>(0);
  const auto totals = machine.template scratch<RegionTotals>(machine.number(0));
  const auto least = machine.template scratch<int>(1);
  machine.each(totals.width, 1, ClearTotals{totals, least});
  // A GPU needs many threads.
  using Total = TotalRegions<Machine::is_gpu ? 8 : 32>;
  machine.each_team(groups_of(Total::columns, labels.width) * groups_of(Total::rows, labels.height),
                    Total{labels, totals, least});
  machine.each(
      totals.width, 1,
      ReportRegions{totals, least, machine.length(0), machine.template output<i64>(2), machine.template output<int>(3),
                    machine.template output<f64>(4, 0), machine.template output<f64>(4, 1)});
}
#endif

}  // namespace onepass::algorithms
