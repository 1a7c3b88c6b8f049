#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/element.hpp"
#include "support.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;
using Triple = std::array<Number, 3>;

ON_EACH_DEVICE(Colours);

/// From 0 to white, with many dark values.
Host picture(Type type, int channels, Size size) {
  Host host = random_host(image_shape(Type::u16, channels, size));
  host.shape.type = type;
  for (Number& value : host.values) value = stored(type, std::pow(value / 65535, 3) * white_of(type));
  return host;
}

/// The textbook definitions, in natural units.
Triple in_space(const std::string& space, Number r, Number g, Number b) {
  const Number x = 0.412453 * r + 0.357580 * g + 0.180423 * b;
  const Number y = 0.212671 * r + 0.715160 * g + 0.072169 * b;
  const Number z = 0.019334 * r + 0.119193 * g + 0.950227 * b;
  const auto f = [](Number t) { return t > 216 / 24389.0L ? std::cbrt(t) : (24389 / 27.0L * t + 16) / 116; };
  const Number lightness = 116 * f(y) - 16;
  const Number sum = std::max(x + 15 * y + 3 * z, 1e-99L);
  const Number white_sum = 0.950456L + 15 + 3 * 1.088754L;
  const Number luma = 0.299 * r + 0.587 * g + 0.114 * b;
  if (space == "xyz") return {x, y, z};
  if (space == "lab") return {lightness, 500 * (f(x / 0.950456) - f(y)), 200 * (f(y) - f(z / 1.088754))};
  if (space == "luv")
    return {lightness, 13 * lightness * (4 * x / sum - 4 * 0.950456 / white_sum),
            13 * lightness * (9 * y / sum - 9 / white_sum)};
  if (space == "ycc") return {luma / 1.402, (111.4 * (b - luma) + 156) / 255, (135.64 * (r - luma) + 137) / 255};
  const auto [low, high] = std::minmax({r, g, b});
  const Number d = high - low;
  if (d == 0) return space == "hsv" ? Triple{0, 0, high} : Triple{0, high, 0};
  const Number hue = 60 * (high == r ? (g - b) / d + (g < b ? 6 : 0) : high == g ? (b - r) / d + 2 : (r - g) / d + 4);
  return space == "hsv" ? Triple{hue, d / high, high}
                        : Triple{hue, (high + low) / 2, d / (1 - std::abs(high + low - 1))};
}

TEST_P(Colours, TheMostSaturatedBytesStayWithinLabAndLuv) {
  skip_gpu_compiles();
  // The six faces of the cube, in steps of 15.
  const Host faces = make_host(image_shape(Type::u8, 3, {324, 6}), [](i64 x, i64 y, int c) {
    return std::array{y / 3 * 255, x % 18 * 15, x / 18 * 15}.at((c + y) % 3);
  });
  for (const std::string space : {"lab", "luv"}) {
    const std::string steps = "to_space space=" + space;
    Host finer = apply(faces, "convert type=u16 | multiply value=257 | " + steps);
    finer.shape.type = Type::u8;
    for (Number& value : finer.values) value /= 257;
    EXPECT_TRUE(close_to(apply(faces, steps), finer, 0.02)) << space;
  }
}

TEST_P(Colours, SpacesFollowTheirDefinitionsAndComeBack) {
  skip_gpu_compiles();
  const std::map<std::string, std::array<Triple, 2>> ranges{{"xyz", {{{0, 0, 0}, {1, 1, 1}}}},
                                                            {"ycc", {{{0, 0, 0}, {1, 1, 1}}}},
                                                            {"luv", {{{0, -134, -140}, {100, 354, 262}}}},
                                                            {"lab", {{{0, -128, -128}, {100, 255, 255}}}},
                                                            {"hls", {{{0, 0, 0}, {360, 1, 1}}}},
                                                            {"hsv", {{{0, 0, 0}, {360, 1, 1}}}}};
  for (const auto& range : ranges) {
    const std::string& space = range.first;
    for (const Type type : all_types) {
      Host host = picture(type, size_of(type) == 2 ? 4 : 3, {70, 9});
      host.shape.order = Order::bgr;
      const Number white = white_of(type);
      Host expected = make_host(image_shape(type, host.shape.channels, {70, 9}), [&](i64 x, i64 y, int c) {
        if (c == 3) return host.at(x, y, 3);
        const Number value =
            in_space(space, host.at(x, y, 2) / white, host.at(x, y, 1) / white, host.at(x, y, 0) / white).at(c);
        return is_integer(type) ? (value - range.second[0].at(c)) / range.second[1].at(c) * white : value;
      });
      EXPECT_TRUE(close_to(apply(host, "to_space space=" + space), expected, size_of(type) == 1 ? 0.02 : 0)) << space;
    }
    // PhotoYCC's decoding leaves headroom: it gives 1.3584 / 1.402 of what went in.
    // As an integer, the Z of bright colours saturates.
    for (const Type type : {space == "xyz" ? Type::f64 : Type::u32, Type::f32}) {
      Host host = picture(type, 3, {70, 9});
      const Host back = apply(host, fmt::format("to_space space={0} | from_space space={0}", space));
      for (Number& value : host.values) value *= space == "ycc" ? 1.3584 / 1.402 : 1;
      EXPECT_TRUE(close_to(back, host, (space == "ycc" ? 1e-3 : 3e-6) * white_of(type))) << space;
    }
  }
  EXPECT_TRUE(close_to(apply({image_shape(Type::f32, 3, {2, 1}), {480, 1, 1, -120, 1, 1}}, "from_space space=hsv"),
                       {image_shape(Type::f32, 3, {2, 1}), {0, 1, 0, 0, 0, 1}}));
}

TEST_P(Colours, GammaFollowsEachCurve) {
  skip_gpu_compiles();
  const std::map<std::string, Number (*)(Number)> curves{
      {"bt709", [](Number v) { return v < 0.018 ? 4.5 * v : 1.099 * std::pow(v, 0.45L) - 0.099; }},
      {"srgb", [](Number v) { return v < 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4L) - 0.055; }},
      {"power exponent=2.2", [](Number v) { return std::pow(v, 1 / 2.2L); }}};
  for (const auto& curve : curves) {
    for (const Type type : all_types) {
      const Host host = picture(type, 2, {40, 3});
      EXPECT_TRUE(close_to(apply(host, "gamma curve=" + curve.first), make_host(host.shape, [&](i64 x, i64 y, int c) {
                             return curve.second(host.at(x, y, c) / white_of(type)) * white_of(type);
                           })));
    }
    const Host host = picture(Type::u32, 1, {200, 1});
    EXPECT_TRUE(
        close_to(apply(host, fmt::format("gamma curve={0} | gamma curve={0} inverse=true", curve.first)), host, 1));
  }
}

TEST_P(Colours, MatricesAndWeightsMixChannels) {
  skip_gpu_compiles();
  const Host matrix{image_shape(Type::f32, 1, {4, 2}), {0.5, -0.25, 0.125, 3, 0, 1, 0.75, -2}};
  for (const Type type : all_types) {
    const Host host = random_host(image_shape(type, 3, {21, 2}));
    const auto expect = [&](const std::string& steps, int channels, const auto& formula) {
      EXPECT_TRUE(close_to(apply(host, steps, {{"m", matrix}}),
                           make_host(image_shape(type, channels, {21, 2}),
                                     [&](i64 x, i64 y, int c) {
                                       return formula(host.at(x, y, 0), host.at(x, y, 1), host.at(x, y, 2), c);
                                     })))
          << steps;
    };
    const auto twist = [](Number r, Number g, Number b, int c) {
      return c == 0 ? r / 2 - g / 4 + b / 8 + 3 : g + 0.75 * b - 2;
    };
    expect("color_twist matrix=[[0.5,-0.25,0.125,3],[0,1,0.75,-2]]", 2, twist);
    expect("color_twist matrix=@m", 2, twist);
    expect("gray weights=[0.25,0,1]", 1, [](Number r, Number, Number b, int) { return r / 4 + b; });
    expect("gradient_to_gray norm=max", 1, [](Number r, Number g, Number b, int) {
      return std::max({r, g, b, -r, -g, -b});
    });
    expect("gradient_to_gray norm=l1", 1,
           [](Number r, Number g, Number b, int) { return (std::abs(r) + std::abs(g) + std::abs(b)) / 3; });
    expect("gradient_to_gray norm=l2", 1,
           [](Number r, Number g, Number b, int) { return std::sqrt((r * r + g * g + b * b) / 3); });
  }
}

TEST_P(Colours, DemosaicAveragesTheNeighboursOfEachColour) {
  skip_gpu_compiles();
  std::size_t turn = 0;
  for (const Type type : all_types) {
    const std::string pattern = std::array{"bggr", "rggb", "gbrg", "grbg"}.at(turn % 4);
    const bool adaptive = turn++ % 3 != 1;
    const bool bgra = size_of(type) == 2;
    const Host host = random_host(image_shape(type, 1, {301, 7}));
    const Host expected = make_host(image_shape(type, bgra ? 4 : 3, {301, 7}), [&](i64 x, i64 y, int c) {
      const auto at = [&](i64 dx, i64 dy) { return host.bordered(x + dx, y + dy, 0, Border::mirror, 0); };
      const auto has = [&](i64 dx, i64 dy) {
        return pattern[((y + dy) & 1) * 2 + ((x + dx) & 1)] == (bgra ? "bgr" : "rgb")[c];
      };
      if (c == 3 || has(0, 0)) return c == 3 ? white_of(type) : at(0, 0);
      const Number across = std::abs(at(-2, 0) + at(2, 0) - 2 * at(0, 0));
      const Number down = std::abs(at(0, -2) + at(0, 2) - 2 * at(0, 0));
      Number sum = 0;
      int count = 0;
      for (int k = 0; k < 9; ++k) {
        if (!has(k % 3 - 1, k / 3 - 1) || (adaptive && c == 1 && (k / 3 == 1 ? across > down : down > across)))
          continue;
        sum += at(k % 3 - 1, k / 3 - 1);
        ++count;
      }
      return sum / count;
    });
    EXPECT_TRUE(close_to(apply(host, fmt::format("demosaic pattern={} method={} layout={}", pattern,
                                                 adaptive ? "adaptive" : "bilinear", bgra ? "bgra" : "rgb")),
                         expected))
        << pattern;
  }
}

TEST_P(Colours, LutsInterpolateBetweenTheirLevels) {
  skip_gpu_compiles();
  const auto cubic = [](Number v) { return v * (v - 50) * (v - 90) / 2000 + 40; };
  for (const std::vector<Number>& levels : {std::vector<Number>{10, 30, 50, 70, 90, 110}, {10, 14, 50, 64, 100, 110}}) {
    Host values = row_of(Type::f64, levels);
    for (Number& value : values.values) value = cubic(value);
    const std::string listed = fmt::format("[{}]", fmt::join(levels, ","));
    for (const Type type : all_types) {
      const Host ramp = make_host(image_shape(type, 2, {60, 1}), [](i64 x, i64, int c) { return 2 * x + c; });
      for (const std::string mode : {"step", "linear", "cubic"}) {
        const Host expected = make_host(ramp.shape, [&](i64 x, i64, int c) {
          const Number v = ramp.at(x, 0, c);
          if (v < 10 || v >= 110) return v == 110 ? cubic(v) : v;
          const auto next = std::ranges::upper_bound(levels, v);
          const Number share = mode == "step" ? 0 : (v - next[-1]) / (next[0] - next[-1]);
          return mode == "cubic" ? cubic(v) : std::lerp(cubic(next[-1]), cubic(next[0]), share);
        });
        EXPECT_TRUE(close_to(
            apply(ramp,
                  fmt::format("lut values=@v interpolation={} levels={}", mode, size_of(type) == 4 ? "@l" : listed),
                  {{"v", values}, {"l", row_of(Type::f32, levels)}}),
            expected))
            << mode << listed;
      }
    }
  }
  const Host odd{image_shape(Type::f32, 2, {3, 1}), {-5, 1, not_a_number, 0.5, infinity, 2}};
  EXPECT_TRUE(same(apply(odd, "lut values=[[1,2,3],[10,20,40]] levels=[0,1] interpolation=linear clamp=true"),
                   {odd.shape, {1, 40, not_a_number, 20, 3, 40}}));
}

TEST_P(Colours, ACubeReproducesATrilinearFunction) {
  skip_gpu_compiles();
  const auto function = [](const Triple& p, int c) {
    return c == 0 ? p[0] * p[1] * p[2] : c == 1 ? 1 - p[2] : (p[0] + 3 * p[1]) / 4;
  };
  const std::array<Number, 4> greens{0, 0.25, 0.875, 1};
  const Host cube = make_host(image_shape(Type::f64, 3, {3, 8}), [&](i64 x, i64 y, int c) {
    return function({x / 2.0L, greens.at(y % 4), y < 4 ? 0.0L : 1}, c);
  });
  for (const Type type : all_types) {
    const Host host = picture(type, 4, {30, 4});
    const Number white = white_of(type);
    EXPECT_TRUE(close_to(
        apply(host, fmt::format("lut_3d cube=@cube green=[0,{},{},{}]", white / 4, white * 0.875, white),
              {{"cube", cube}}),
        make_host(host.shape, [&](i64 x, i64 y, int c) {
          return c == 3
                     ? host.at(x, y, 3)
                     : white *
                           function({host.at(x, y, 0) / white, host.at(x, y, 1) / white, host.at(x, y, 2) / white}, c);
        })));
  }
}

TEST_P(Colours, ACubeOfBytesEqualsOneOfWiderElements) {
  skip_gpu_compiles();
  Host cube = random_host(image_shape(Type::u8, 4, {5, 25}));
  cube.shape.order = Order::bgr;
  const Host host = random_host(image_shape(Type::u16, 3, {40, 5}));
  const Host wide = apply(cube, "convert type=u16 | multiply value=257");
  EXPECT_TRUE(
      close_to(apply(host, "lut_3d cube=@c", {{"c", cube}}), apply(host, "lut_3d cube=@c", {{"c", wide}}), 0.5));
}

TEST_P(Colours, TypedStepsGiveTheirLayouts) {
  skip_gpu_compiles();
  const auto values = [&](const auto& expr) { return run(stream(), expr).to_host(stream()); };
  const Image<u8, KeepAlpha<Bgra>> red({1, 1}, std::vector<u8>{0, 0, 255, 9}, stream());
  EXPECT_THAT(values(red | to_space(ColourSpace::hsv)), ElementsAre(0, 255, 255, 9));
  EXPECT_THAT(values(red | to_space(ColourSpace::hls) | from_space(ColourSpace::hls)), ElementsAre(255, 1, 1, 9));
  EXPECT_THAT(values(red | gamma(GammaCurve::srgb) | gray({0, 0, 0.2})), ElementsAre(51));
  EXPECT_THAT(values(red | lut({7, 8}, {.clamp = true}) | gradient_to_gray(ChannelNorm::max)), ElementsAre(8));
  const Image<u8, Channels<4>> inks({1, 1}, std::vector<u8>{255, 164, 59, 161}, stream());
  EXPECT_THAT(values(inks | from_cmyk<Bgra>()), ElementsAre(72, 34, 0, 255));
  EXPECT_THAT(values(inks | from_cmyk(true)), ElementsAre(161, 104, 37));
  EXPECT_THAT(values(inks | ycck_to_cmyk()), ElementsAre(97, 0, 0, 161));
  EXPECT_THAT(values(inks | color_twist<Gray>({0, 0, 1, 0, 1})), ElementsAre(60));
  const Image<i32> codes({2, 2}, std::vector<i32>{-1, 0, 6, 70000}, stream());
  const Image<f32, Channels<2>> table({3, 1}, std::vector<f32>{1, 2, 3, 4, 5, 6}, stream());
  EXPECT_THAT(values(codes | palette(table)), ElementsAre(1, 2, 1, 2, 5, 6, 5, 6));
  EXPECT_THAT(values(codes | palette(table, 1)), ElementsAre(3, 4, 1, 2, 1, 2, 1, 2));
  EXPECT_THAT(apply({image_shape(Type::u8, 2, {1, 1}), {2, 1}}, "palette table=[[1,2],[3,4],[5,6]]").values,
              ElementsAre(5, 4));
  EXPECT_THAT(values(codes | demosaic<Bgr>(BayerPattern::bggr) | crop({0, 0, 1, 1})), ElementsAre(-1, 3, 70000));
  EXPECT_THAT(values(red | lut_3d(Image<u8, Rgb>({2, 4}, stream()) | fill({1, 2, 3}))), ElementsAre(3, 2, 1, 9));
}

TEST_P(Colours, BadArgumentsAreRefused) {
  const Image<u8, Rgb> image({4, 4}, stream());
  for (const auto& refusal :
       std::map<std::string, std::string>{{"gray | to_space space=lab", "3 or 4 channels"},
                                          {"gray weights=[1,2]", "each of 3 channels"},
                                          {"color_twist matrix=[[1,2]]", "rows of 3"},
                                          {"from_cmyk", "4 channels"},
                                          {"gamma curve=power", "takes an exponent"},
                                          {"gamma curve=power exponent=0", "from 0.01"},
                                          {"demosaic pattern=rggb", "one-channel mosaic"},
                                          {"lut values=[1,2,3] interpolation=cubic", "at least 4"},
                                          {"lut values=[1,2,3] levels=[0,5,5]", "to rise"},
                                          {"lut values=[1,2,3] levels=[0,5,6,7]", "3 levels"},
                                          {"lut values=[[1,2],[3,4]]", "each of 3 channels"},
                                          {"lut_3d cube=@image", "slices of 4 rows"},
                                          {"palette table=[1,300]", "that u8 holds"},
                                          {"palette table=[[1,2],[3,4]]", "suit 3 channels"},
                                          {"convert type=f32 | palette table=[1,2]", "integers"}}) {
    EXPECT_THAT([&] { image | parse(refusal.first, [&](const std::string&) { return image.array(); }); },
                fails_with(refusal.second));
  }
}

}  // namespace
}  // namespace onepass::test
