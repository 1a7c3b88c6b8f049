// Morphology, and the sliding windows that it shares with box filters.
#include <algorithm>
#include <cmath>
#include <onepass/steps/morphology.hpp>

#include "windows.hpp"

namespace onepass::test {
namespace {

Number greatest_of(const Window& window) { return std::ranges::max(window); }
Number least_of(const Window& window) { return std::ranges::min(window); }

/// Under `mask`, with `weights` added or subtracted. NaN stands for what is ignored.
Host extremes(const Host& host, const Placement& at, bool greatest, const Window& mask = {},
              const Window& weights = {}) {
  return rounded(host.shape.type, over_windows(host, at, [&](Window& window) {
                   Number best = greatest ? -infinity : infinity;
                   for (std::size_t k = 0; k < window.size(); ++k) {
                     const Number weight = weights.empty() ? 0 : weights[k];
                     if (!mask.empty() && mask[k] == 0) continue;
                     best = greatest ? std::fmax(best, window[k] + weight) : std::fmin(best, window[k] - weight);
                   }
                   return best;
                 }));
}

Host less(const Host& first, const Host& second) {
  return rounded(first.shape.type,
                 make_host(first.shape, [&](i64 x, i64 y, int c) { return first.at(x, y, c) - second.at(x, y, c); }));
}

Host pattern(Type type, Size size, int period) {
  return make_host(image_shape(type, 1, size), [&](i64 x, i64 y, int) { return (x * x + 3 * y + 1) % period; });
}

class Morphology : public OverWindows {
 protected:
  void picks(const std::string& step, Size size, const Window& mask = {}, const Window& weights = {},
             const Operands& operands = {}) {
    sweep(
        step, size, true,
        [&](const Host& host, const auto& results, const Placement& at) {
          EXPECT_TRUE(same(results[0], extremes(host, at, step.starts_with("dilate"), mask, weights)));
        },
        operands);
  }
};
INSTANTIATE_ON_EACH_DEVICE(Morphology);

TEST_P(Morphology, SmallRectangle) { picks("dilate size=[3,4]", {3, 4}); }
TEST_P(Morphology, WideRectangle) { picks("erode size=[15,2]", {15, 2}); }
TEST_P(Morphology, LargeRectangle) { picks("erode size=[18,16]", {18, 16}); }

TEST_P(Morphology, SmallMask) {
  const Window mask = pattern(Type::u8, {5, 4}, 2).values;
  picks("erode mask=" + rows_text(mask, 5), {5, 4}, mask);
}

TEST_P(Morphology, LargeMaskWithWeights) {
  const Window mask = pattern(Type::u8, {17, 3}, 2).values;
  const Window weights = pattern(Type::u8, {17, 3}, 23).values;
  picks(fmt::format("dilate mask={} weights={}", rows_text(mask, 17), rows_text(weights, 17)), {17, 3}, mask, weights);
}

TEST_P(Morphology, SmallWeights) { picks("erode weights=[[1,-20,3],[40,5,6]]", {3, 2}, {}, {1, -20, 3, 40, 5, 6}); }

TEST_P(Morphology, MaskAndWeightsOnTheDevice) {
  const Operands operands{{"m", pattern(Type::f32, {4, 3}, 2)}, {"w", pattern(Type::i32, {4, 3}, 7)}};
  picks("dilate mask=@m weights=@w", {4, 3}, operands.at("m").values, operands.at("w").values, operands);
}

TEST_P(Morphology, AMaskOnTheDevice) {
  const Operands operands{{"m", pattern(Type::u8, {4, 3}, 3)}};
  for (const std::string step : {"dilate", "erode"})
    picks(step + " mask=@m", {4, 3}, operands.at("m").values, {}, operands);
}

TEST_P(Morphology, BytesUnderLargeElementsOnTheDevice) {
  const Host host = random_host(image_shape(Type::u8, 1, {270, 20}));
  const Host dark = rounded(Type::u8, host, 3);
  const Host mask = pattern(Type::u8, {13, 12}, 2);
  const Host weights = pattern(Type::u8, {5, 5}, 256);
  const Host heavy = random_host(weights.shape);
  for (const bool greatest : {false, true}) {
    const std::string step = greatest ? "dilate border=replicate" : "erode border=replicate";
    EXPECT_TRUE(same(apply(host, step + " mask=@m", {{"m", mask}}), extremes(host, {{13, 12}}, greatest, mask.values)));
    for (const auto& [image, added] : {std::pair(dark, weights), {host, heavy}}) {
      EXPECT_TRUE(same(apply(image, step + " weights=@w", {{"w", added}}),
                       extremes(image, {{5, 5}}, greatest, {}, added.values)));
    }
  }
}

TEST_P(Morphology, WhatLiesOutsideIsIgnoredByDefault) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::i16, 2, {12, 7}));
  const Placement at{.size = {3, 3}, .border = Border::constant, .colour = not_a_number};
  const Host corners{image_shape(Type::u8, 1, {3, 3}), {1, 0, 1, 0, 1, 0, 0, 0, 1}};
  const Window weights{9000, 0, 0, 0, 0, 0, 0, 0, 9000};
  EXPECT_TRUE(
      same(apply(host, "dilate mask=" + rows_text(corners.values, 3)), extremes(host, at, true, corners.values)));
  EXPECT_TRUE(same(apply(host, "erode mask=@m", {{"m", corners}}), extremes(host, at, false, corners.values)));
  EXPECT_TRUE(same(apply(host, "erode weights=" + rows_text(weights, 3)), extremes(host, at, false, {}, weights)));
  EXPECT_TRUE(same(apply(host, "erode size=3 shape=cross"), extremes(host, at, false, {0, 1, 0, 1, 1, 1, 0, 1, 0})));
}

TEST_P(Morphology, AnEllipseDrawsItself) {
  const Host dot = make_host(image_shape(Type::u8, 1, {7, 5}), [](i64 x, i64 y, int) { return x == 3 && y == 2; });
  EXPECT_THAT(apply(dot, "dilate size=[7,5] shape=ellipse").values,
              testing::ElementsAreArray({0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                                         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0}));
}

TEST_P(Morphology, NanIsSkippedAndZerosHaveAnOrder) {
  skip_gpu_compiles();
  const Host host = row_of(Type::f32, {not_a_number, not_a_number, -0.0, 0, -3});
  for (const std::string size : {"size=3", "size=[3,21]"}) {
    EXPECT_TRUE(same(apply(host, "dilate " + size), row_of(Type::f32, {not_a_number, -0.0, 0, 0, 0})));
    EXPECT_TRUE(same(apply(host, "erode " + size), row_of(Type::f32, {not_a_number, -0.0, -0.0, -3, -3})));
  }
}

TEST_P(Morphology, Gradient) {
  sweep("morph_gradient size=3", {3, 3}, true, [](const Host& host, const auto& results, const Placement& at) {
    EXPECT_TRUE(same(results[0], less(extremes(host, at, true), extremes(host, at, false))));
  });
}

TEST_P(Morphology, CompoundSteps) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u8, 1, {40, 30}));
  for (const Placement& at : {Placement{{3, 2}}, Placement{{11, 9}}}) {
    const Host dilated = extremes(host, at, true);
    const Host eroded = extremes(host, at, false);
    const Host opened = extremes(eroded, at, true);
    const Host closed = extremes(dilated, at, false);
    EXPECT_TRUE(same(apply(host, sized("opening", at.size)), opened));
    EXPECT_TRUE(same(apply(host, sized("closing", at.size)), closed));
    EXPECT_TRUE(same(apply(host, sized("top_hat", at.size)), less(host, opened)));
    EXPECT_TRUE(same(apply(host, sized("black_hat", at.size)), less(closed, host)));
    EXPECT_TRUE(same(apply(host, sized("morph_gradient", at.size)), less(dilated, eroded)));
  }
}

TEST_P(Morphology, TypedConstructorsAndErrors) {
  const Footprint square = Footprint::of(Outline::rectangle, 3);
  const Operand row = Operand::matrix({{1, 0}});
  EXPECT_EQ(to_string(dilate(Footprint::of(Outline::ellipse, {5, 3}).anchored(0, 1)) |
                      erode(Footprint::mask(row).weighted(row), {Border::wrap}) | opening(Footprint::weights(row)) |
                      closing(square) | top_hat(square) | black_hat(square) | morph_gradient(square)),
            "dilate size=[5,3] anchor=[0,1] shape=ellipse | erode border=wrap mask=[[1,0]] weights=[[1,0]] | "
            "opening weights=[[1,0]] | closing size=3 | top_hat size=3 | black_hat size=3 | morph_gradient size=3");
  refuses("dilate", "a size, a mask or weights");
  refuses("dilate mask=[0,0]", "other than 0");
  refuses("dilate size=3 weights=[1,2]", "weights to be 3x3");
  refuses("opening mask=[1,0] shape=cross", "a shape or a mask");
}

class Sliding : public OverWindows {
 protected:
  /// Down the columns, then along the rows.
  static Host in_two_passes(const Host& host, const Placement& at, Number (*pick)(const Window&)) {
    const Host columns = over_windows(host, {{1, at.size.height}, at.border, 0, at.above}, pick);
    return over_windows(columns, {{at.size.width, 1}, at.border, at.left, 0, pick(Window(at.size.height, outside))},
                        pick);
  }

  void agrees(const std::string& step, const Host& host, const Placement& at) {
    const std::string text = fmt::format("{} anchor=[{},{}] border={} value=5", sized(step, at.size), at.left, at.above,
                                         border_words.at(static_cast<int>(at.border)));
    SCOPED_TRACE(text);
    const Host actual = apply(host, text);
    const Host exact = in_two_passes(host, at, step == "dilate" ? greatest_of : step == "erode" ? least_of : sum_of);
    const Number divisor = step == "box" ? at.size.width * at.size.height : 1;
    const Host expected = rounded(actual.shape.type, exact, divisor);
    EXPECT_TRUE(is_integer(host.shape.type) ? same(actual, expected)
                                            : close_to(actual, expected, 1e-6 * largest_in(host)));
  }

  /// Rows that are aligned or not, across two strips and several bands.
  void in_strips(const std::vector<std::string>& steps, Type type) {
    skip_gpu_compiles();
    const std::array<Placement, 6> placements{{{{15, 15}},
                                               {{40, 1}, Border::mirror, 39, 0},
                                               {{2, 37}, Border::constant, 0, 30},
                                               {{70, 6}, Border::reflect, 3, 5},
                                               {{33, 9}, Border::replicate, 32, 0},
                                               {{17, 4}, Border::constant}}};
    for (int turn = 0; turn < std::ssize(placements); ++turn) {
      Shape shape =
          image_shape(type, (turn + static_cast<int>(type)) % 4 + 1, {turn % 2 == size_of(type) - 1 ? 512 : 503, 19});
      shape.planar = turn == 5;
      agrees(steps[turn % steps.size()], random_host(shape, turn), placements.at(turn));
    }
  }
};
INSTANTIATE_ON_EACH_DEVICE(Sliding);

TEST_P(Sliding, SumsOfU8) { in_strips({"box", "box", "window_sum"}, Type::u8); }
TEST_P(Sliding, SumsOfI8) { in_strips({"window_sum", "box"}, Type::i8); }
TEST_P(Sliding, SumsOfU16) { in_strips({"box", "window_sum type=i32"}, Type::u16); }
TEST_P(Sliding, SumsOfI16) { in_strips({"box", "box", "box", "window_sum type=f64"}, Type::i16); }
TEST_P(Sliding, ExtremesOfU8) { in_strips({"dilate", "erode"}, Type::u8); }
TEST_P(Sliding, ExtremesOfI8) { in_strips({"erode", "dilate"}, Type::i8); }
TEST_P(Sliding, ExtremesOfU16) { in_strips({"erode", "dilate"}, Type::u16); }
TEST_P(Sliding, ExtremesOfI16) { in_strips({"dilate", "erode"}, Type::i16); }

TEST_P(Sliding, TheLargestWindows) {
  skip_gpu_compiles();
  agrees("box", random_host(image_shape(Type::u8, 1, {20, 9})), {{4095, 4095}, Border::mirror});
  agrees("window_sum type=i64", random_host(image_shape(Type::u32, 3, {9, 5})), {{4095, 4094}, Border::constant});
  agrees("erode", random_host(image_shape(Type::u16, 1, {2500, 2})), {{1100, 2}, Border::wrap});
  agrees("dilate", random_host(image_shape(Type::u8, 1, {300, 40})), {{239, 101}, Border::reflect});
}

TEST_P(Sliding, FloatsAcrossSegmentsAndStretches) {
  skip_gpu_compiles();
  agrees("box", random_host(image_shape(Type::f32, 2, {7, 300})), {{3, 131}, Border::wrap});
  agrees("box", random_host(image_shape(Type::f32, 1, {7, 100})), {{3, 45}, Border::constant});
  agrees("box", random_host(image_shape(Type::f64, 3, {1500, 3})), {{21, 2}, Border::wrap});
}

TEST_P(Sliding, AnOutlierStaysWithinItsWindows) {
  for (const Number outlier : {not_a_number, infinity, 0x1p100L}) {
    const Host host = make_host(image_shape(Type::f32, 1, {60, 60}),
                                [&](i64 x, i64 y, int) { return x == 20 && y == 25 ? outlier : 1; });
    EXPECT_TRUE(same(apply(host, "window_sum size=17"), make_host(host.shape, [&](i64 x, i64 y, int) {
                       return std::abs(x - 20) <= 8 && std::abs(y - 25) <= 8 ? outlier : 289;
                     })));
  }
}

TEST_P(Sliding, ViewsAndColoursOnTheDevice) {
  skip_gpu_compiles();
  const Host host = random_host(image_shape(Type::u8, 3, {64, 24}));
  const Array view = upload(host, stream()).view({3, 1, 45, 21});
  const Host colour = row_of(Type::u8, {outside});
  const Array value = upload({{{.form = Form::constant}}, colour.values}, stream());
  const Placement at{{19, 5}, Border::constant};
  const auto result = [&](std::string_view step) {
    return evaluate({AnyExpr(view) | AnyChain(step, {{"size", {19, 5}}, {"border", at.border}, {"value", value}})})[0];
  };
  EXPECT_TRUE(same(result("erode"), in_two_passes(download(view, stream()), at, least_of)));
  EXPECT_TRUE(same(result("box"), rounded(Type::u8, in_two_passes(download(view, stream()), at, sum_of), 95)));
}

}  // namespace
}  // namespace onepass::test
