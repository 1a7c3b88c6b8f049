// Connected regions, their outlines, and distances. docs/regions.md has the exact rules.
//
// A list whose length depends on the data has a fixed capacity. Its `count` says how many entries hold results, and its
// `overflow` is above 0 if the capacity was too small by that much. Both stay on the device.
#pragma once

#include <onepass/chain.hpp>
#include <tuple>

namespace onepass {

/// Label k has entry k - 1.
template <class Count, class Areas, class Boxes, class Centroids>
struct Regions {
  Count count;
  Count overflow;
  Areas areas;
  /// A row of x, y, width, height for each, as `crop_resize` takes them.
  Boxes boxes;
  /// x, y.
  Centroids centroids;
  auto parts() { return std::tie(count, overflow, areas, boxes, centroids); }
};

/// Contour k has the points from `starts[k]` up to `starts[k + 1]`. If the points overflow, there are no contours.
template <class Count, class Integers, class Flags, class Points>
struct Contours {
  Count count;
  Count overflow;
  Integers starts;
  Integers labels;
  /// 1 for the contour of a hole.
  Flags holes;
  /// x, y.
  Points points;
  auto parts() { return std::tie(count, overflow, starts, labels, holes, points); }
};

template <class Count, class Integers, class Flags, class Points>
struct SubpixelContours {
  Count count;
  Count overflow;
  Integers starts;
  Flags holes;
  Points points;
  auto parts() { return std::tie(count, overflow, starts, holes, points); }
};

template <class Distances, class Pairs>
struct Voronoi {
  Distances distance;
  /// The x, y of the nearest site.
  Pairs site;
  /// The site less the pixel's own position.
  Pairs offset;
  auto parts() { return std::tie(distance, site, offset); }
};

namespace detail {
template <class Input>
using CountOf = typename Input::template With<i32, Gray, Form::constant>;
template <class Input, class T, int channels = 1>
using EntriesOf = typename Input::template With<T, Channels<channels>, Form::vector>;
template <class Input, class T, int channels = 1>
using PlaneOf = typename Input::template With<T, Channels<channels>>;

struct OnGrayImages : KeepsType {
  template <class Input>
  static constexpr bool accepts = OnImages::accepts<Input> && (Input::format.channels == 1);
};

template <class T, class Inputs = OnImages>
struct ToPlane : Inputs {
  template <class Input>
  using Output = PlaneOf<Input, T>;
};

struct ToRegions : OnGrayImages {
  template <class Input>
  using Output = Regions<CountOf<Input>, EntriesOf<Input, i64>, PlaneOf<Input, i32>, EntriesOf<Input, f64, 2>>;
};

template <template <class...> class Result, class Coordinate>
struct ToContours : OnGrayImages {
  template <class Input>
  using Output = Result<CountOf<Input>, EntriesOf<Input, i32>, EntriesOf<Input, u8>, EntriesOf<Input, Coordinate, 2>>;
};

struct ToVoronoi : OnImages {
  template <class Input>
  using Output = Voronoi<PlaneOf<Input, f32>, PlaneOf<Input, i32, 2>>;
};
}  // namespace detail

struct LabelOptions {
  int connectivity = 8;
  /// Off, zero pixels form regions too.
  bool background = true;
};

/// Regions of equal pixels, numbered from 1 in raster order.
inline Chain<detail::ToPlane<i32>> label(const LabelOptions& options = {}) {
  return Chain<detail::ToPlane<i32>>("label",
                                     {{"connectivity", options.connectivity}, {"background", options.background}});
}

/// From labels.
inline auto region_properties(i64 capacity) {
  return Chain<detail::ToRegions>("region_properties", {{"capacity", capacity}});
}

struct BoundaryOptions {
  int connectivity = 4;
  bool background = true;
  Border border = Border::replicate;
  Operand value = {};
};

/// 255 at each region's pixels that have a different neighbour.
inline auto boundaries(const BoundaryOptions& options = {}) {
  return Chain<detail::ToPlane<u8>>("boundaries", {{"connectivity", options.connectivity},
                                                   {"background", options.background},
                                                   {"border", options.border},
                                                   {"value", options.value}});
}

// `capacity` counts points.
inline auto contours(i64 capacity, int connectivity = 8) {
  return Chain<detail::ToContours<Contours, i32>>("contours", {{"capacity", capacity}, {"connectivity", connectivity}});
}
inline auto subpixel_contours(double level, i64 capacity, int connectivity = 8) {
  return Chain<detail::ToContours<SubpixelContours, f32>>(
      "subpixel_contours", {{"level", level}, {"capacity", capacity}, {"connectivity", connectivity}});
}

// The sites are the zero pixels.
inline auto distance_transform() { return Chain<detail::ToPlane<f32>>("distance_transform"); }
inline auto voronoi() { return Chain<detail::ToVoronoi>("voronoi"); }

/// Pixels up to `low` are outside, those from `high` up are inside, and those between are partly covered.
inline auto signed_distance(double low = 0, double high = 1) {
  return Chain<detail::ToPlane<f32, detail::OnGrayImages>>("signed_distance", {{"low", low}, {"high", high}});
}

/// What a flood's `low` and `high` are measured from.
enum class FloodRange : std::uint8_t { seed, absolute, neighbour };

struct FloodOptions {
  /// How far below and above a pixel may be, or for an absolute range its least and greatest value; 0 by default.
  Operand low = {};
  Operand high = {};
  FloodRange range = FloodRange::seed;
  int connectivity = 8;
};

namespace detail {
inline AnyChain flood(std::string_view step, std::vector<Argument> arguments, const FloodOptions& options) {
  arguments.insert(
      arguments.end(),
      {{"low", options.low}, {"high", options.high}, {"range", options.range}, {"connectivity", options.connectivity}});
  return AnyChain(step, std::move(arguments));
}
}  // namespace detail

inline auto flood_mask(i64 x, i64 y, const FloodOptions& options = {}) {
  return Chain<detail::ToPlane<u8>>(detail::flood("flood_mask", {{"x", x}, {"y", y}}, options));
}
/// `boundary` is a colour for the region's outermost pixels.
inline ImageStep flood_fill(i64 x, i64 y, const Operand& value, const FloodOptions& options = {},
                            const Operand& boundary = {}) {
  return ImageStep(
      detail::flood("flood_fill", {{"x", x}, {"y", y}, {"value", value}, {"boundary", boundary}}, options));
}

enum class SegmentBoundary : std::uint8_t { none, black, white, contrast, only };

/// A label for each regional minimum's basin.
inline auto watershed(int connectivity = 8) {
  return Chain<detail::ToPlane<i32, detail::OnGrayImages>>("watershed", {{"connectivity", connectivity}});
}
/// Each basin, filled with its least value.
inline auto watershed_segments(SegmentBoundary boundary = SegmentBoundary::none, int connectivity = 8) {
  return Chain<detail::OnGrayImages>("watershed_segments", {{"boundary", boundary}, {"connectivity", connectivity}});
}

}  // namespace onepass
