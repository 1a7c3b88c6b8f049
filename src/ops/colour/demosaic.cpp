// Bayer mosaics to RGB, as a window.
#include <onepass/steps/colour_space.hpp>

#include "ops/colour/rgb.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"

namespace onepass::ops {
namespace {

struct Spec {
  DemosaicMethod method;
  /// The position of a pixel whose colour is the result's first channel.
  u8 column;
  u8 row;
};

Pixel demosaic_formula(Scope& scope) {
  const auto spec = scope.options<Spec>();
  const Type type = scope.format().type;
  const auto tap = [&](int dx, int dy) { return cast(scope.tap(0, dx, dy), ir::real_of(type)); };
  const auto beside = [&](int dy) { return tap(-1, dy) + tap(1, dy); };
  const Value own = tap(0, 0);
  // These stay sums until the end, so that the window holds fewer values between rows.
  const Value across = beside(0);
  const Value down = tap(0, -1) + tap(0, 1);
  const Value diagonal = beside(-1) + beside(1);
  Value green = across + down;
  if (spec.method == DemosaicMethod::adaptive) {
    // Green follows the direction in which this pixel's own colour bends less, or both at a tie.
    const Value bend_across = abs(fma(own, -2, tap(-2, 0) + tap(2, 0)));
    const Value bend_down = abs(fma(own, -2, tap(0, -2) + tap(0, 2)));
    green = select(bend_down < bend_across, down, across) + select(bend_across < bend_down, across, down);
  }
  const Value in_row = equal(scope.tap_y() & 1, int{spec.row});
  const Value is_green = in_row ^ equal(scope.tap_x() & 1, int{spec.column});
  const Value half = Value(0.5).like(own);
  const Value row_colour = select(is_green, across, own) * select(is_green, half, 1);
  const Value other_colour = select(is_green, down, diagonal) * select(is_green, half, 0.25);
  const Pixel means{select(in_row, row_colour, other_colour), select(is_green, own, green * 0.25),
                    select(in_row, other_colour, row_colour)};
  return with_opaque_alpha(scope, per_channel(3, [&](int c) { return mean_to_element(means[c], type); }));
}

AnyExpr demosaic(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  if (shape.channels != 1 || shape.width < 2 || shape.height < 2) {
    fail("expected a one-channel mosaic of at least 2x2, got {}", to_string(shape));
  }
  const auto method = arguments.choice<DemosaicMethod>("method");
  const i64 side = method == DemosaicMethod::adaptive ? 5 : 3;
  Draft draft = draft_window(arguments.step(), input, {side, side}, demosaic_formula);
  // Of all borders only this one continues the pattern.
  draft.node.before = [](Scope& scope) { return read_bordered(scope, {Border::mirror, {}}, scope.x(), scope.y()); };
  const auto [channels, order] = colour_layout_of(arguments);
  draft.set_channels(channels, order);
  constexpr std::array<int, 4> red_places{3, 0, 2, 1};
  const int place = red_places.at(arguments.choice<std::size_t>("pattern")) ^ (order == Order::bgr ? 3 : 0);
  return draft.finish(Spec{method, static_cast<u8>(place & 1), static_cast<u8>(place >> 1)});
}

constexpr std::array<std::string_view, 4> pattern_names{"bggr", "rggb", "gbrg", "grbg"};
constexpr std::array<std::string_view, 2> method_names{"adaptive", "bilinear"};

std::vector<Descriptor> steps() {
  return {
      {"demosaic",
       "A Bayer mosaic to RGB. Missing colours are means of their neighbours, and the border is mirrored.",
       {{"pattern", "the colours of the top-left 2x2 pixels", {}, pattern_names},
        {"method", "adaptive, as in NPP, takes green along an edge rather than across it", "adaptive", method_names},
        colour_layout_parameter},
       {"nppiCFAToRGB", "nppiCFAToRGBA"},
       demosaic}};
}

const Family family("Colour", steps);

}  // namespace
}  // namespace onepass::ops
