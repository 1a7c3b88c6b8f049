#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <onepass/axes.hpp>

#include "base/fail.hpp"
#include "base/shape.hpp"

namespace onepass {

Axes axes_of(const Shape& shape) {
  Axes axes{{}, {}, shape.complex && (shape.type == Type::f32 || shape.type == Type::f64)};
  axes.extents.reserve(4);
  const auto add = [&](bool present, char name, i64 extent) {
    if (!present) return;
    axes.names += name;
    axes.extents.push_back(extent);
  };
  const int channels = shape.channels / (axes.complex ? 2 : 1);
  const bool shows_channels = channels > 1 || shape.channel_axis || shape.form == Form::constant ||
                              (shape.batched && shape.form == Form::image);
  add(shape.batched, 'n', shape.items);
  add(shape.planar, 'c', channels);
  add(shape.form == Form::image, 'h', shape.height);
  add(shape.form != Form::constant, 'w', shape.width);
  add(!shape.planar && shows_channels, 'c', channels);
  return axes;
}

std::string_view usual_axes(std::size_t count) {
  constexpr std::array<std::string_view, 5> usual{"", "w", "hw", "hwc", "nhwc"};
  if (count >= usual.size()) fail("expected at most 4 axes, as in n,h,w,c; got {}", count);
  return usual[count];
}

Shape shape_of(const Format& format, std::span<const i64> extents, std::string_view names) {
  constexpr std::array<std::string_view, 7> known{"", "c", "w", "wc", "hw", "hwc", "chw"};
  const bool batched = names.starts_with('n');
  const std::string_view item = names.substr(batched ? 1 : 0);
  if (std::ranges::find(known, item) == known.end()) {
    fail("expected the axes c, w, wc, hw, hwc or chw, after an n for a batch; got '{:.20}'", names);
  }
  if (names.size() != extents.size()) {
    fail("the axes '{}' do not fit the shape {}", names, fmt::join(extents, ","));
  }
  const auto has = [&](char name) { return names.find(name) != std::string_view::npos; };
  const auto extent = [&](char name) { return has(name) ? extents[names.find(name)] : 1; };
  if (extent('c') < 1 || extent('c') > max_channels) {
    fail("expected 1 to {} channels c in the shape {}; got {}", max_channels, fmt::join(names, ","),
         fmt::join(extents, ","));
  }
  const Shape shape{{.type = format.type,
                     .channels = static_cast<u8>(extent('c') * (format.complex ? 2 : 1)),
                     .form = has('h')   ? Form::image
                             : has('w') ? Form::vector
                                        : Form::constant,
                     .planar = item == "chw",
                     .batched = batched,
                     .complex = format.complex},
                    extent('w'),
                    extent('h'),
                    extent('n'),
                    has('c') && extent('c') == 1};
  check_shape(shape);
  return shape;
}

}  // namespace onepass
