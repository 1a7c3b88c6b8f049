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

constexpr int patch_columns = 4;
constexpr int patch_rows = 32;

/// A patch keeps two labels to itself, so that a large region's totals are not fought over.
struct TotalRegions {
  Plane<int> labels;
  Plane<RegionTotals> totals;
  /// Minus the greatest label.
  Plane<int> least;

  /// Measured from the patch's corner, with a bit for each column and row that has the label.
  struct Share {
    int label;
    int area;
    int x_sum;
    int y_sum;
    u32 columns;
    u32 rows;

    void add(int x, int y) { *this = {label, area + 1, x_sum + x, y_sum + y, columns | 1U << x, rows | 1U << y}; }
  };

  void operator()(int column, int row, int item) const {
    const int left = column * patch_columns;
    const int top = row * patch_rows;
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
          hand_over(outgrown ? larger : recent, left, top, item);
          if (outgrown) larger = recent;
          recent = {own[x], 0, 0, 0, 0, 0};
        }
        recent.add(x, y);
      }
    }
    hand_over(larger, left, top, item);
    hand_over(recent, left, top, item);
  }

  void hand_over(Share share, int left, int top, int item) const {
    if (share.area == 0) return;
    lower_to(least(0, item), -share.label);
    if (share.label > totals.width) return;
    RegionTotals& region = totals(share.label - 1, item);
    add_to(region.area, i64{share.area});
    add_to(region.x_sum, i64{left} * share.area + share.x_sum);
    add_to(region.y_sum, i64{top} * share.area + share.y_sum);
    lower_to(region.bounds[0], left + lowest_bit(share.columns));
    lower_to(region.bounds[1], top + lowest_bit(share.rows));
    lower_to(region.bounds[2], leading_zeros(share.columns) - 31 - left);
    lower_to(region.bounds[3], leading_zeros(share.rows) - 31 - top);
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
  machine.each(totals.width, 1, Fill<RegionTotals>{totals, {}});
  machine.each(1, 1, Fill<int>{least, 0});
  machine.each(groups_of(patch_columns, labels.width), groups_of(patch_rows, labels.height),
               TotalRegions{labels, totals, least});
  machine.each(
      totals.width, 1,
      ReportRegions{totals, least, machine.length(0), machine.template output<i64>(2), machine.template output<int>(3),
                    machine.template output<f64>(4, 0), machine.template output<f64>(4, 1)});
}
#endif

}  // namespace onepass::algorithms
