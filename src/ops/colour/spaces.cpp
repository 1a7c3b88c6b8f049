// Colour spaces. Integers spread each channel's range over 0 to white, and floats hold its natural units.
#include <cmath>
#include <onepass/steps/colour_space.hpp>

#include "base/element.hpp"
#include "ir/approximate.hpp"
#include "ir/functions.hpp"
#include "ops/colour/rgb.hpp"
#include "ops/families.hpp"
#include "ops/matrix3.hpp"

namespace onepass::ops {
namespace {

struct Range {
  Number low;
  Number high;
};

constexpr Range unit{0, 1};
constexpr Range degrees{0, 360};

/// For each ColourSpace.
constexpr std::array<std::array<Range, 3>, 6> ranges{{{unit, unit, unit},
                                                      {{{0, 100}, {-134, 220}, {-140, 122}}},
                                                      {{{0, 100}, {-128, 127}, {-128, 127}}},
                                                      {unit, unit, unit},
                                                      {degrees, unit, unit},
                                                      {degrees, unit, unit}}};

/// The primaries of BT.709, and their sum, D65.
constexpr Matrix3<> xyz_from_rgb{0.412453, 0.357580, 0.180423, 0.212671, 0.715160,
                                 0.072169, 0.019334, 0.119193, 0.950227};
constexpr std::array<Number, 3> d65{0.950456, 1, 1.088754};
constexpr Number white_u = 4 * d65[0] / (d65[0] + 15 + 3 * d65[2]);
constexpr Number white_v = 9 / (d65[0] + 15 + 3 * d65[2]);
/// Below this, CIE's cube root gives way to a line.
constexpr Number knee = 6.0L / 29;

/// PhotoYCC's chroma codes for gray.
constexpr std::array<Number, 3> ycc_zero{0, 156.0L / 255, 137.0L / 255};

/// `scale` is multiplied into the matrix.
Pixel times(const Matrix3<>& matrix, const Pixel& values, Number scale = 1, const std::array<Number, 3>& added = {}) {
  return per_channel(3, [&](int row) {
    return weighted_sum(
        values, [&](int k) { return matrix.at(3 * row + k) * scale; }, added.at(row));
  });
}

Matrix3<> relative_to_white() {
  Matrix3<> matrix = xyz_from_rgb;
  for (std::size_t k = 0; k < matrix.size(); ++k) matrix.at(k) /= d65.at(k / 3);
  return matrix;
}

/// Of a positive f32, within 1e-5, which 8 bits do not show. A third of its bits is roughly a third of its logarithm,
/// which gives the root's reciprocal within 4%. The cube of that tells the error.
Value coarse_cube_root(const Value& t) {
  constexpr i32 guess_at_zero_bits = 0x54a2fa8c;
  const Value reciprocal = bitcast((ir::bits_of(t) >> 15) * -10923 + guess_at_zero_bits, Scalar::f32);
  const Value rough = t * reciprocal * reciprocal;
  const auto correction = [](Number cubed_error) { return std::pow(cubed_error, -2.0L / 3); };
  return rough * ir::polynomial(rough * reciprocal, {correction, 0.908L, 1.121L, 4, 0});
}

Value lightness_curve(const Value& t, Type type) {
  constexpr Number toe = knee * knee * knee;
  return select(t > toe, size_of(type) == 1 ? coarse_cube_root(t) : ir::cbrt(t),
                fma(t, 1 / (3 * knee * knee), 4.0L / 29));
}

Value inverse_curve(const Value& t) { return select(t > knee, t * t * t, (t - 4.0L / 29) * (3 * knee * knee)); }

/// A divisor that is not 0, for quotients whose dividend is then 0 too.
Value nonzero(const Value& divisor) { return select(equal(divisor, 0), 1, divisor); }

Pixel to_hue_space(bool hsv, const Pixel& rgb, Type type) {
  const Number white = white_of(type);
  // Such a bound spares a GPU the division's slow path, which every gray pixel would take.
  const auto divisor = [&](const Value& size) { return lowest_of(type) == 0 ? max(size, 1) : nonzero(size); };
  const Value high = max(max(rgb[0], rgb[1]), rgb[2]);
  const Value low = min(min(rgb[0], rgb[1]), rgb[2]);
  const Value chroma = high - low;
  const Value sixths =
      select(equal(high, rgb[0]), rgb[1] - rgb[2],
             select(equal(high, rgb[1]), fma(chroma, 2, rgb[2] - rgb[0]), fma(chroma, 4, rgb[0] - rgb[1])));
  const Value hue = select(sixths < 0, fma(chroma, 6, sixths), sixths) / divisor(chroma) * 60;
  if (hsv) return {hue, chroma / divisor(high), high * (1 / white)};
  return {hue, (high + low) * (0.5 / white), chroma / divisor(min(high + low, (white - high) + (white - low)))};
}

Pixel from_hue_space(bool hsv, const Pixel& values, bool wraps) {
  Value sixths = values[0] * (1.0L / 60);
  if (wraps) sixths = fma(floor(sixths * (1.0L / 6)), -6, sixths);
  const Value chroma = hsv ? values[1] * values[2] : 2 * values[2] * min(values[1], 1 - values[1]);
  const Value low = hsv ? values[2] - chroma : fma(chroma, -0.5, values[1]);
  const Pixel shares{abs(sixths - 3) - 1, 2 - abs(sixths - 2), 2 - abs(sixths - 4)};
  return per_channel(3, [&](int c) { return fma(clamp(shares[c], 0, 1), chroma, low); });
}

/// From stored RGB to natural units.
Pixel to_space_values(ColourSpace space, const Pixel& rgb, Type type) {
  const Number white = white_of(type);
  switch (space) {
    case ColourSpace::xyz: return times(xyz_from_rgb, rgb, 1 / white);
    case ColourSpace::luv: {
      const Pixel xyz = times(xyz_from_rgb, rgb, 1 / white);
      const Value lightness = fma(lightness_curve(xyz[1], type), 116, -16);
      const Value sum = fma(xyz[1], 15, fma(xyz[2], 3, xyz[0]));
      // Of unsigned elements, only black's sum is that small.
      const Value scale = 1 / (lowest_of(type) == 0 ? max(sum, 0x1p-60) : nonzero(sum));
      return {lightness, lightness * fma(xyz[0] * scale, 13 * 4, -13 * white_u),
              lightness * fma(xyz[1] * scale, 13 * 9, -13 * white_v)};
    }
    case ColourSpace::lab: {
      Pixel f = times(relative_to_white(), rgb, 1 / white);
      for (Value& value : f) value = lightness_curve(value, type);
      return {fma(f[1], 116, -16), (f[0] - f[1]) * 500, (f[1] - f[2]) * 200};
    }
    case ColourSpace::ycc: {
      const auto [red, blue] = luma_shares[0];
      const Value luma = fma(rgb[0], red, fma(rgb[1], 1 - red - blue, rgb[2] * blue));
      return {luma * (1 / (1.402 * white)), fma(rgb[2] - luma, 111.4 / 255 / white, ycc_zero[1]),
              fma(rgb[0] - luma, 135.64 / 255 / white, ycc_zero[2])};
    }
    default: return to_hue_space(space == ColourSpace::hsv, rgb, type);
  }
}

/// From natural units to RGB from 0 to 1.
Pixel from_space_values(ColourSpace space, const Pixel& values, bool integer) {
  const auto curved_y = [&] { return fma(values[0], 1.0L / 116, 16.0L / 116); };
  switch (space) {
    case ColourSpace::xyz: return times(inverted(xyz_from_rgb), values);
    case ColourSpace::luv: {
      const Value y = inverse_curve(curved_y());
      // The chromaticities, times 13 L.
      const Value u = fma(values[0], 13 * white_u, values[1]);
      const Value v = fma(values[0], 13 * white_v, values[2]);
      const Value scale = y * 0.25 / nonzero(v);
      return times(inverted(xyz_from_rgb), {u * scale * 9, y, fma(values[0], 13 * 12, fma(u, -3, v * -20)) * scale});
    }
    case ColourSpace::lab:
      return times(inverted(relative_to_white()),
                   {inverse_curve(fma(values[1], 1.0L / 500, curved_y())), inverse_curve(curved_y()),
                    inverse_curve(fma(values[2], -1.0L / 200, curved_y()))});
    case ColourSpace::ycc: {
      // Kodak's decoding for a display, which leaves room above white and so is not quite the inverse.
      constexpr Number y = 1.3584;
      constexpr Number blue = 2.2179;
      constexpr Number red = 1.8215;
      constexpr Matrix3<> matrix{y, 0, red, y, -0.194 * blue, -0.509 * red, y, blue, 0};
      return times(matrix, values, 1, applied(matrix, {0, -ycc_zero[1], -ycc_zero[2]}));
    }
    default: return from_hue_space(space == ColourSpace::hsv, values, !integer);
  }
}

template <bool from_rgb>
Pixel space_formula(Scope& scope) {
  const auto space = scope.options<ColourSpace>();
  const Type type = scope.format().type;
  const Number white = white_of(type);
  Pixel values = read_reals(scope);
  values.resize(3);
  if (from_rgb) values = to_space_values(space, ordered(values, scope.format(0).order), type);
  for (int c = 0; c < 3 && is_integer(type); ++c) {
    const auto [low, high] = ranges.at(static_cast<std::size_t>(space)).at(c);
    const Number codes = white / (high - low);
    values[c] = from_rgb ? fma(values[c], codes, -low * codes) : fma(values[c], 1 / codes, low);
    // These ranges hold every colour, so nothing need saturate.
    if (from_rgb && type == Type::u8 && (space == ColourSpace::lab || space == ColourSpace::luv))
      assume(values[c], -0.25, white + 0.25);
  }
  if (!from_rgb) values = ordered(from_space_values(space, values, is_integer(type)), scope.format().order);
  Pixel pixel = scope.read(0);
  for (int c = 0; c < 3; ++c) pixel[c] = to_element(from_rgb ? values[c] : values[c] * white, type);
  return pixel;
}

template <bool from_rgb>
AnyExpr change_space(const AnyExpr& input, const Arguments& arguments) {
  require_colours(input.shape());
  Draft draft(arguments.step(), Kind::map, input, space_formula<from_rgb>);
  draft.node.shape.order = from_rgb ? Order::unnamed : arguments.choice<bool>("order") ? Order::bgr : Order::rgb;
  return draft.finish(arguments.choice<ColourSpace>("space"));
}

constexpr std::array<std::string_view, 6> space_names{"xyz", "luv", "lab", "ycc", "hls", "hsv"};

std::vector<Descriptor> steps() {
  const Parameter space{"space", "ycc is PhotoYCC", {}, space_names};
  return {
      {"to_space",
       "RGB to another colour space, with no gamma removed. A fourth channel stays as it is.",
       {space},
       {"nppiRGBToXYZ", "nppiRGBToLUV", "nppiBGRToLab", "nppiRGBToYCC", "nppiRGBToHLS", "nppiBGRToHLS", "nppiRGBToHSV"},
       change_space<true>},
      {"from_space",
       "Another colour space to RGB. A fourth channel stays as it is.",
       {space, {"order", "of the result", "rgb", std::span(colour_layout_names).first(2)}},
       {"nppiXYZToRGB", "nppiLUVToRGB", "nppiLabToBGR", "nppiYCCToRGB", "nppiHLSToRGB", "nppiHLSToBGR", "nppiHSVToRGB"},
       change_space<false>},
  };
}

const Family family("Colour", steps);

}  // namespace
}  // namespace onepass::ops
