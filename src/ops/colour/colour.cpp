#include <onepass/steps/colour.hpp>

#include "base/element.hpp"
#include "base/math.hpp"
#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

/// The shares of red and blue in luma, for each YuvMatrix.
constexpr std::array<std::array<double, 2>, 3> luma_shares{{{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};

Pixel gray_formula(Scope& scope) {
  const Format& format = scope.format(0);
  const Pixel pixel = scope.read(0);
  if (format.channels < 3) return {pixel[0]};
  const auto channel = [&](int c) {
    return cast(pixel[format.order == Order::bgr ? 2 - c : c], ir::real_of(format.type));
  };
  const auto [red, blue] = luma_shares[0];
  return {mean_to_element(fma(channel(2), blue, fma(channel(1), 1 - red - blue, channel(0) * red)), format.type)};
}

AnyExpr gray(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, gray_formula);
  draft.set_channels(1, Order::unnamed);
  return draft.finish();
}

enum YuvSlot { luma_gain, red_from_v, green_from_u, green_from_v, blue_from_u, red_offset, green_offset, blue_offset };

Pixel nv12_formula(Scope& scope) {
  const Type type = scope.format().type;
  const Scalar real = ir::real_of(type);
  Pixel chroma;
  if (scope.options<bool>()) {
    chroma = scope.read(1, scope.x() >> 1, scope.y() >> 1);
  } else {
    const Value row = scope.height() + (scope.y() >> 1);
    chroma = {scope.read(0, scope.x() & ~1, row)[0], scope.read(0, scope.x() | 1, row)[0]};
  }
  const Value y = cast(scope.read(0, scope.x(), scope.y())[0], real);
  const Value u = cast(chroma[0], real);
  const Value v = cast(chroma[1], real);
  const auto k = [&](YuvSlot slot) { return assume(scope.number(slot, real), -0x1p66, 0x1p66); };
  const Pixel tints{fma(v, k(red_from_v), k(red_offset)),
                    fma(u, k(green_from_u), fma(v, k(green_from_v), k(green_offset))),
                    fma(u, k(blue_from_u), k(blue_offset))};
  return per_channel(3, [&](int c) { return to_element(fma(y, k(luma_gain), tints[c]), type); });
}

/// Integers put the 8-bit code values in their top bits, as P016 does. Floats run from 0 to 1.
std::vector<Number> yuv_numbers(Type type, YuvMatrix matrix, YuvRange range) {
  const Number white = is_integer(type) ? highest_of(type) : 1;
  const Number code = is_integer(type) ? (white + 1) / 256 : white / 255;
  const bool limited = range == YuvRange::limited;
  const Number luma = limited ? white / (219 * code) : 1;
  const Number chroma = limited ? white / (224 * code) : 1;
  const auto [red, blue] = luma_shares.at(static_cast<std::size_t>(matrix));
  const Number rv = 2 * (1 - red) * chroma;
  const Number bu = 2 * (1 - blue) * chroma;
  const Number gu = -bu * blue / (1 - red - blue);
  const Number gv = -rv * red / (1 - red - blue);
  const auto offset = [&](Number from_chroma) { return -code * (luma * (limited ? 16 : 0) + 128 * from_chroma); };
  return {luma, rv, gu, gv, bu, offset(rv), offset(gu + gv), offset(bu)};
}

AnyExpr from_nv12(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  require_image(shape);
  if (shape.channels != 1) fail("expected a one-channel frame, got {}", to_string(shape));
  Draft draft(arguments.step(), Kind::map, input, nv12_formula);
  const bool separate = arguments.has("chroma");
  if (separate) {
    const AnyExpr chroma = arguments.array("chroma");
    const Size half{ceil_div(shape.width, 2), ceil_div(shape.height, 2)};
    require_same_items("chroma", chroma.shape(), shape);
    if (chroma.shape().size() != half || chroma.shape().channels != 2 || chroma.shape().type != shape.type) {
      fail("expected chroma to be {}x{} {} with 2 channels, got {}", half.width, half.height, name_of(shape.type),
           to_string(chroma.shape()));
    }
    draft.add_input(chroma);
  } else {
    if (shape.width % 2 != 0 || shape.height % 3 != 0) {
      fail("expected an even width and h * 3 / 2 rows for an even h, got {}x{}", shape.width, shape.height);
    }
    draft.resize({shape.width, shape.height / 3 * 2});
  }
  draft.set_channels(3, Order::rgb);
  draft.node.numbers =
      yuv_numbers(shape.type, arguments.choice<YuvMatrix>("matrix"), arguments.choice<YuvRange>("range"));
  return draft.finish(separate);
}

constexpr std::array<std::string_view, 3> matrix_names{"bt601", "bt709", "bt2020"};
constexpr std::array<std::string_view, 2> range_names{"limited", "full"};

std::vector<Descriptor> steps() {
  return {
      {"gray",
       "0.299 R + 0.587 G + 0.114 B. Alpha is dropped, and a gray image stays as it is.",
       {},
       {"nppiRGBToGray"},
       gray},
      {"from_nv12",
       "NV12 to RGB, with the nearest chroma. The input is h * 3 / 2 rows: luma, then interleaved chroma.",
       {{"matrix", "the colour matrix", {}, matrix_names},
        {"range", "the range of the code values", {}, range_names},
        {"chroma", "a separate two-channel chroma plane; the input is then the luma alone", "auto"}},
       {"nppiNV12ToRGB", "nppiNV12ToRGB_709CSC", "nppiNV12ToRGB_709HDTV"},
       from_nv12},
  };
}

const Family family("Colour", steps);

}  // namespace
}  // namespace onepass::ops
