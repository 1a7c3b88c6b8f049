// Ordered contours, without walking along them.
//
// A crack is a side of a pixel that faces another label. Each has one crack before it, so the cracks form cycles. Every
// point looks twice as far back in each round, until it knows its cycle's first point and how far behind that lies.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/prefix_counts.hpp"
#endif

namespace onepass::algorithms {

// Sides are numbered in the order of travel: top, left, bottom, right.
constexpr int side_dx(int side) { return (side & 1) * ((side & 3) - 2); }
constexpr int side_dy(int side) { return side_dx(side + 1); }

struct Crack {
  int x;
  int y;
  int side;
};

/// A point is a crack, or if `by_pixel`, the lowest of the cracks that follow each other round one pixel.
struct Cracks {
  Plane<int> labels;
  bool diagonals;
  bool by_pixel;

  bool has(int x, int y, int item, int label) const { return labels.contains(x, y) && labels(x, y, item) == label; }

  /// The next crack if `turn` is 1, and the one before if it is -1.
  Crack along(Crack crack, int turn, int item) const {
    const auto [x, y, side] = crack;
    const int label = labels(x, y, item);
    const Crack ahead{x + side_dx(side + turn), y + side_dy(side + turn), side};
    const Crack outward{ahead.x + side_dx(side), ahead.y + side_dy(side), (side - turn) & 3};
    const bool straight = has(ahead.x, ahead.y, item, label);
    if ((straight || diagonals) && has(outward.x, outward.y, item, label)) return outward;
    return straight ? ahead : Crack{x, y, (side + turn) & 3};
  }

  Crack point_of(Crack crack, int item) const {
    int lowest = crack.side;
    for (int turn = -1; by_pixel && turn <= 1; turn += 2) {
      Crack other = along(crack, turn, item);
      for (; other.side != crack.side && other.x == crack.x && other.y == crack.y; other = along(other, turn, item))
        lowest = lesser(lowest, other.side);
    }
    return {crack.x, crack.y, lowest};
  }

  Crack point_before(Crack point, int item) const {
    Crack other = along(point, -1, item);
    while (by_pixel && other.side != point.side && other.x == point.x && other.y == point.y)
      other = along(other, -1, item);
    return point_of(other, item);
  }
};

/// Points are numbered in raster order. Each group of 8 pixels has a bit for each side of each.
struct PointIndex {
  Plane<u32> sides;
  Plane<int> before;

  int number_of(Crack point, int item) const {
    const int group = point.y * sides.width + point.x / 8;
    return before(group, item) + bit_count(sides(group, item) & bits_below(point.x % 8 * 4 + point.side));
  }
};

struct FindPoints {
  Cracks cracks;
  PointIndex index;

  void operator()(int group, int y, int item) const {
    u32 open = 0;
    UNROLLED(k, 8) {
      const int x = 8 * group + k;
      const int label = x < cracks.labels.width ? cracks.labels(x, y, item) : 0;
      UNROLLED(side, 4) {
        if (label != 0 && !cracks.has(x + side_dx(side), y + side_dy(side), item, label)) open |= 1U << (4 * k + side);
      }
    }
    u32 points = open;
    for (; cracks.by_pixel && open != 0; open &= open - 1) {
      const int bit = lowest_bit(open);
      const bool alone = bit_count(points >> (bit & ~3) & 15) == 1;
      if (!alone && cracks.point_of({8 * group + bit / 4, y, bit % 4}, item).side != bit % 4) points ^= 1U << bit;
    }
    index.sides(group, y, item) = points;
    index.before(y * index.sides.width + group, item) = bit_count(points);
  }
};

/// What a point knows of those that it has looked back over.
struct alignas(16) Lookback {
  /// The point just beyond them.
  int beyond;
  /// The lowest of their numbers, and how far behind it lies.
  int first;
  int distance;
  /// The point just before its own.
  int previous;
};

/// If the points do not all fit, no contour can be closed for sure, so there are none.
struct Points {
  Plane<Crack> cracks;
  Plane<int> total;

  int count(int item) const { return total(0, item) <= cracks.width ? total(0, item) : 0; }
};

struct ListPoints {
  Cracks cracks;
  PointIndex index;
  Points points;
  Plane<Lookback> lookbacks;

  void operator()(int group, int y, int item) const {
    if (points.count(item) == 0) return;
    int number = index.before(y * index.sides.width + group, item);
    for (u32 bits = index.sides(group, y, item); bits != 0; bits &= bits - 1, ++number) {
      const Crack point{8 * group + lowest_bit(bits) / 4, y, lowest_bit(bits) % 4};
      const int previous = index.number_of(cracks.point_before(point, item), item);
      points.cracks(number, item) = point;
      lookbacks(number, item) = {previous, number, 0, previous};
    }
  }
};

constexpr int lookback_growth = 4;

struct LookFurther {
  Points points;
  Plane<Lookback> from;
  Plane<Lookback> to;
  i64 span;

  void operator()(int number, int /*y*/, int item) const {
    if (number >= points.count(item)) return;
    Lookback own = from(number, item);
    for (int k = 1; k < lookback_growth; ++k) {
      const Lookback other = from(own.beyond, item);
      if (other.first == own.first) break;  // the cycle has closed
      if (other.first < own.first) own = {0, other.first, static_cast<int>(k * span + other.distance), own.previous};
      own.beyond = other.beyond;
    }
    to(number, item) = own;
  }
};

/// At each contour's first point: 1, and its length. These then become the sums before it.
struct MeasureContours {
  Points points;
  Plane<Lookback> lookbacks;
  Plane<int> contours;
  Plane<int> lengths;

  void operator()(int number, int /*y*/, int item) const {
    const bool first = number < points.count(item) && lookbacks(number, item).first == number;
    contours(number, item) = first ? 1 : 0;
    lengths(number, item) = first ? lookbacks(lookbacks(number, item).previous, item).distance + 1 : 0;
  }
};

struct ReportContours {
  Plane<int> labels;
  MeasureContours measured;
  Plane<int> total_contours;
  Length length;
  Plane<int> starts;
  Plane<int> contour_labels;
  Plane<u8> holes;
  Plane<int> coordinates[3];

  void operator()(int number, int /*y*/, int item) const {
    const int count = measured.points.count(item);
    const int capacity = measured.points.cracks.width;
    const int total = measured.points.total(0, item);
    if (number == 0) {
      length.put(item, total_contours(0, item), total - lesser(total, capacity));
      starts.put(capacity, 0, item, count);
    }
    if (number >= total_contours(0, item)) put_contour(number, item, count, 0, false);
    if (number >= count) return put_point(number, item, {0, 0, -1});
    const Crack point = measured.points.cracks(number, item);
    const Lookback own = measured.lookbacks(number, item);
    const int start = measured.lengths(own.first, item);
    put_point(start + own.distance, item, point);
    if (own.first == number)
      put_contour(measured.contours(number, item), item, start, labels(point.x, point.y, item), point.side != 0);
  }

  void put_contour(int index, int item, int start, int label, bool hole) const {
    starts.put(index, 0, item, start);
    contour_labels.put(index, 0, item, label);
    holes.put(index, 0, item, hole ? 1 : 0);
  }

  void put_point(int index, int item, Crack point) const {
    coordinates[0].put(index, 0, item, point.x);
    coordinates[1].put(index, 0, item, point.y);
    coordinates[2].put(index, 0, item, point.side);
  }
};

#ifndef __CUDACC_RTC__
/// The numbers are the capacity, the connectivity, and whether points are pixels. Other points have their side as a
/// third channel, which is -1 beyond the last.
template <class Machine>
void trace_outlines(Machine& machine) {
  const int capacity = machine.number(0);
  const Cracks cracks{machine.template input<int>(0), machine.number(1) == 8, machine.number(2) != 0};
  const int groups = groups_of(8, cracks.labels.width);
  const int height = cracks.labels.height;
  const PointIndex index{machine.template scratch<u32>(groups, height), machine.template scratch<int>(groups * height)};
  machine.each(groups, height, FindPoints{cracks, index});
  const Points points{machine.template scratch<Crack>(capacity), sum_before(machine, index.before)};
  LookFurther round{points, machine.template scratch<Lookback>(capacity), machine.template scratch<Lookback>(capacity),
                    1};
  machine.each(groups, height, ListPoints{cracks, index, points, round.from});
  for (; round.span < capacity; round = {points, round.to, round.from, round.span * lookback_growth})
    machine.each(capacity, 1, round);
  const MeasureContours measured{points, round.from, machine.template scratch<int>(capacity),
                                 machine.template scratch<int>(capacity)};
  machine.each(capacity, 1, measured);
  sum_before(machine, measured.lengths);
  const auto coordinate = [&](int channel) { return machine.template output<int>(5, channel); };
  machine.each(capacity, 1,
               ReportContours{cracks.labels,
                              measured,
                              sum_before(machine, measured.contours),
                              machine.length(0),
                              machine.template output<int>(2),
                              machine.template output<int>(3),
                              machine.template output<u8>(4),
                              {coordinate(0), coordinate(1), cracks.by_pixel ? Plane<int>{} : coordinate(2)}});
}
#endif

}  // namespace onepass::algorithms
