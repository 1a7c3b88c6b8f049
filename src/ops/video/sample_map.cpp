#include "ops/video/sample_map.hpp"

#include <algorithm>

#include "ops/colour/rgb.hpp"
#include "ops/matrix3.hpp"

namespace onepass::ops {

Scale scale_of(Type type) {
  const Number white = white_of(type);
  return {white, is_integer(type) ? (white + 1) / 256 : white / 255};
}

Scale scale_of(const YuvLayout& layout, Type type, bool reading) {
  if (layout.bits != 10) return scale_of(type);
  const Number unit = reading && !layout.is_bit_packed() ? 64 : 1;
  return {1023 * unit, 4 * unit};
}

SampleMap yuv_to_rgb(YuvMatrix matrix, YuvRange range, const Scale& yuv, Number rgb_white) {
  const bool limited = range == YuvRange::limited;
  const Number luma = rgb_white / (limited ? 219 * yuv.code : yuv.white);
  const Number chroma = limited ? rgb_white / (224 * yuv.code) : range == YuvRange::studio ? luma * 219 / 224 : luma;
  // The largest U and V, as a share of white.
  const bool analog = range == YuvRange::analog;
  const auto [red, blue] = luma_shares.at(static_cast<std::size_t>(matrix));
  const Number bu = (1 - blue) * chroma / (analog ? 0.436L : 0.5L);
  const Number rv = (1 - red) * chroma / (analog ? 0.615L : 0.5L);
  const Number gu = -bu * blue / (1 - red - blue);
  const Number gv = -rv * red / (1 - red - blue);
  const auto offset = [&](Number from_chroma) { return -yuv.code * (luma * (limited ? 16 : 0) + 128 * from_chroma); };
  return {luma, 0, rv, offset(rv), luma, gu, gv, offset(gu + gv), luma, bu, 0, offset(bu)};
}

SampleMap inverse_map(const SampleMap& map) {
  const Matrix3<> m = inverted({map[0], map[1], map[2], map[4], map[5], map[6], map[8], map[9], map[10]});
  const auto [first, second, third] = applied(m, {-map[3], -map[7], -map[11]});
  return {m[0], m[1], m[2], first, m[3], m[4], m[5], second, m[6], m[7], m[8], third};
}

SampleMap with_rows_in(Order order, SampleMap map) {
  if (order == Order::bgr) std::swap_ranges(map.begin(), map.begin() + 4, map.begin() + 8);
  return map;
}

SampleMap with_columns_in(Order order, SampleMap map) {
  for (std::size_t row = 0; row < map.size(); row += 4) std::swap(map.at(row), map.at(row + place_of(0, order)));
  return map;
}

}  // namespace onepass::ops
