#include <cmath>
#include <numeric>
#include <onepass/steps/features.hpp>

#include "region_scenes.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

class FeatureSteps : public OnDeviceUncompiled {};
INSTANTIATE_ON_EACH_DEVICE(FeatureSteps);

Number plain_score(const Host& image, const Host& pattern, i64 left, i64 top, int c, Similarity measure,
                   bool normalize) {
  const Size size = pattern.shape.size();
  const auto sum = [&](const auto& term) {
    Number total = 0;
    for (i64 y = 0; y < size.height; ++y) {
      for (i64 x = 0; x < size.width; ++x)
        total += term(image.bordered(left + x, top + y, c, Border::constant, 0), pattern.at(x, y, c));
    }
    return total;
  };
  const Number share = measure == Similarity::coefficient ? 1.0L / (size.width * size.height) : 0;
  const Number mean = sum([](Number a, Number) { return a; }) * share;
  const Number own_mean = sum([](Number, Number b) { return b; }) * share;
  const Number value = sum([&](Number a, Number b) {
    return measure == Similarity::squared_difference ? (a - b) * (a - b) : (a - mean) * (b - own_mean);
  });
  if (!normalize) return value;
  return value / std::sqrt(sum([&](Number a, Number) { return (a - mean) * (a - mean); }) *
                           sum([&](Number, Number b) { return (b - own_mean) * (b - own_mean); }));
}

TEST_P(FeatureSteps, MatchesEqualTheirSums) {
  constexpr std::array measures{"squared_difference", "correlation", "coefficient"};
  constexpr std::array modes{"valid", "same", "full"};
  int turn = 0;
  for (const Host& image : hosts_of_all_types({37, 22})) {
    for (const Size size : {Size{4, 11}, Size{15, 10}}) {
      const Host pattern = random_host(image_shape(image.shape.type, image.shape.channels, size), 50);
      const int measure = turn % 3;
      const int mode = turn / 3 % 3;
      const bool normalize = turn++ % 5 < 3;
      const std::string steps = fmt::format("match_template template=@part measure={} mode={} normalize={}",
                                            measures[measure], modes[mode], normalize);
      const Host scores = apply(image, steps, {{"part", pattern}});
      ASSERT_EQ(scores.shape.size(), (Size{37 + (mode - 1) * (size.width - 1), 22 + (mode - 1) * (size.height - 1)}));
      const auto overhang = [&](i64 side) { return std::array{i64{0}, side / 2, side - 1}[mode]; };
      const Host expected = make_host(scores.shape, [&](i64 x, i64 y, int c) {
        return plain_score(image, pattern, x - overhang(size.width), y - overhang(size.height), c,
                           static_cast<Similarity>(measure), normalize);
      });
      EXPECT_TRUE(close_to(scores, expected)) << steps << " of " << to_string(image.shape);
    }
  }
}

TEST_P(FeatureSteps, FlatPlacesHaveDefinedScores) {
  const Host image = row_of(Type::u8, {0, 0, 7, 7});
  const auto scores = [&](const std::string& measure) {
    return apply(image, "match_template template=@part measure=" + measure, {{"part", row_of(Type::u8, {0, 7})}})
        .values;
  };
  EXPECT_THAT(scores("coefficient"), ElementsAre(0, 1, 0));
  EXPECT_THAT(scores("correlation"), ElementsAre(0, 1, std::sqrt(0.5F)));
  EXPECT_THAT(scores("squared_difference"), ElementsAre(infinity, 0, std::sqrt(0.5F)));
}

TEST_P(FeatureSteps, HoughCountsEveryPixelAndKeepsTheStrongest) {
  const Host grid =
      make_host(image_shape(Type::u8, 1, {90, 70}), [](i64 x, i64 y, int) { return x == 20 || x == 60 || y == 33; });
  std::vector<Host> found = parts(grid, "hough_lines threshold=70 capacity=4");
  EXPECT_THAT(found[0].values, ElementsAre(3));
  EXPECT_THAT(found[2].values, ElementsAre(33, 90, 20, 0, 60, 0, 0, 0));
  EXPECT_THAT(found[3].values, ElementsAre(90, 70, 70, 0));
  found = parts(grid, "hough_lines threshold=70 capacity=2");
  EXPECT_THAT(found[1].values, ElementsAre(1));
  EXPECT_THAT(found[2].values, ElementsAre(33, 90, 20, 0));
  EXPECT_THAT(parts(grid, "hough_lines threshold=70 capacity=2 rho=[30,60] theta=[0,45]")[2].values,
              ElementsAre(60, 0, 0, 0));
  // More bins than a GPU counts at once.
  EXPECT_THAT(parts(grid, "hough_lines threshold=70 capacity=1 rho_step=0.0078125 theta_step=30")[2].values,
              ElementsAre(33, 90));
  EXPECT_THAT(parts(speckles({9, 9}, 1), "hough_lines threshold=1 capacity=1")[0].values, ElementsAre(0));
  EXPECT_THAT(parts(speckles({1, 1}, 0), "hough_lines threshold=1 capacity=1")[3].values, ElementsAre(1));
  EXPECT_THAT(parts(speckles({50, 50}, 0), "hough_lines threshold=1 capacity=1 rho_step=1000")[3].values,
              ElementsAre(2500));
}

std::vector<Number> plain_cell(const Host& image, i64 left, i64 top, int side, int bins) {
  std::vector<Number> cell(bins);
  for (i64 y = std::max<i64>(top, 0); y < std::min(top + side, image.shape.height); ++y) {
    for (i64 x = std::max<i64>(left, 0); x < std::min(left + side, image.shape.width); ++x) {
      std::array<Number, 2> best{};
      for (int c = 0; c < image.shape.channels; ++c) {
        const auto at = [&](int dx, int dy) { return image.bordered(x + dx, y + dy, c, Border::replicate, 0); };
        const std::array own{at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)};
        if (own[0] * own[0] + own[1] * own[1] > best[0] * best[0] + best[1] * best[1]) best = own;
      }
      const Number place = (std::atan2(best[1], best[0]) / M_PI + 2) * bins - 0.5;
      const auto lower = static_cast<int>(place);
      cell[lower % bins] += std::hypot(best[0], best[1]) * (lower + 1 - place);
      cell[(lower + 1) % bins] += std::hypot(best[0], best[1]) * (place - lower);
    }
  }
  return cell;
}

TEST_P(FeatureSteps, DescriptorsEqualAPlainLoop) {
  const Host image = random_host(image_shape(Type::u8, 3, {41, 30}));
  Host expected{image_shape(Type::f32, 1, {3L * 2 * 4 * 7, 3}), {}};
  for (const auto& [left, top] : {std::array{3, 4}, std::array{-2, 20}, std::array{100, 0}}) {
    for (int block = 0; block < 6; ++block) {
      std::vector<Number> bins;
      for (int k = 0; k < 4; ++k)
        std::ranges::copy(plain_cell(image, left + 5 * (block % 3 + k % 2), top + 5 * (block / 3 + k / 2), 5, 7),
                          back_inserter(bins));
      const Number norm = std::sqrt(std::inner_product(bins.begin(), bins.end(), bins.begin(), 0.0L));
      for (const Number bin : bins) expected.values.push_back(norm == 0 ? 0 : bin / norm);
    }
  }
  const std::string steps = "hog window=[22,15] cell=5 bins=7 at=";
  EXPECT_TRUE(close_to(apply(image, steps + "[[3,4],[-2,20],[100,0]]"), expected));
  EXPECT_TRUE(close_to(
      apply(image, steps + "@at", {{"at", {image_shape(Type::i16, 1, {2, 3}), {3, 4, -2, 20, 100, 0}}}}), expected));
}

TEST_P(FeatureSteps, EdgesAndCornersOfEveryType) {
  const Host bytes = make_host(image_shape(Type::u8, 1, {45, 31}),
                               [](i64 x, i64 y, int) { return std::floor(bench::photo(3 * x, 3 * y, 0, {}) / 2); });
  for (const Type type : all_types) {
    const Host host{image_shape(type, 1, bytes.shape.size()), bytes.values};
    EXPECT_TRUE(same(apply(host, "canny low=30 high=70"), apply(bytes, "canny low=30 high=70"))) << name_of(type);
    EXPECT_TRUE(close_to(apply(host, "harris | convert type=f32"), apply(bytes, "harris"), 1e3)) << name_of(type);
  }
}

TEST_P(FeatureSteps, CornersOfBytesAreRoundedAsThoseOfFloats) {
  const Host noise = random_host(image_shape(Type::u8, 1, {150, 100}));
  for (const int window : {3, 5, 6}) {
    const std::string steps = fmt::format("harris window={}", window);
    EXPECT_TRUE(same(apply(noise, steps), apply({image_shape(Type::f32, 1, {150, 100}), noise.values}, steps)))
        << steps;
  }
}

TEST_P(FeatureSteps, WeakEdgesStayWhereAPathLeadsToAStrongOne) {
  for (const i64 width : {1, 2, 31, 32, 33, 65, 300}) {
    const Host noise = random_host(image_shape(Type::u8, 1, {width, 70}));
    const Host weak = apply(noise, "canny low=100 high=100");
    Host reached = apply(noise, "canny low=650 high=650");
    const auto touches = [&](i64 x, i64 y) {
      for (int k = 0; k < 9; ++k) {
        if (reached.bordered(x + k % 3 - 1, y + k / 3 - 1, 0, Border::constant, 0) != 0) return true;
      }
      return false;
    };
    for (std::vector<Number> before; before != reached.values;) {
      before = reached.values;
      for (i64 k = 0; k < std::ssize(before); ++k)
        reached.values[k] = touches(k % width, k / width) ? weak.values[k] : 0;
    }
    EXPECT_TRUE(same(apply(noise, "canny low=100 high=650"), reached)) << width;
  }
}

TEST_P(FeatureSteps, TypedSteps) {
  const Image<u8, Rgb> picture(upload(drawn(bench::photo, {120, 90}, 3), stream()));
  const auto [best, lines, corners, descriptor] =
      run(stream(), picture | match_template(picture.view({31, 17, 20, 20})) | max_index(),
          picture | canny(150, 250) | hough_lines(20, 8), picture | harris(), picture | hog());
  EXPECT_THAT(best.x.to_host(stream()), ElementsAre(31, 31, 31));
  EXPECT_THAT(best.value.to_host(stream()), ElementsAre(1, 1, 1));
  EXPECT_GT(lines.count.to_host(stream())[0], 0);
  EXPECT_EQ(corners.size(), picture.size());
  EXPECT_EQ(descriptor.size(), (Size{14L * 10 * 36, 1}));
  const Image<u16, KeepAlpha<Rgba>> clear({4, 4}, stream());
  const Image<f32, Rgb> scores = run(stream(), clear | match_template(clear, {.mode = MatchMode::same}));
  EXPECT_EQ(scores.size(), clear.size());
}

TEST_P(FeatureSteps, BadInputIsRefused) {
  const Host gray = speckles({9, 8}, 0.5);
  const auto refused = [&](const std::string& steps, const std::string& words,
                           const Host& part = row_of(Type::u8, {1})) {
    EXPECT_THAT([&] { apply(gray, steps, {{"part", part}}); }, fails_with(words)) << steps;
  };
  refused("canny low=3 high=2", "canny: expected 0 <= low <= high");
  refused("canny low=1 high=2 size=4", "an odd size");
  refused("harris window=0", "window to be an integer from 1");
  refused("hough_lines threshold=1 capacity=1 rho_step=0", "rho_step to be above 0");
  refused("hough_lines threshold=1 capacity=1 theta_step=1e-9", "cells");
  refused("hough_lines threshold=1 capacity=1 theta=[9,1]", "[least,most]");
  refused("hog", "at least one block, 16x16");
  refused("hog cell=2 at=[1,2,3]", "two integers");
  refused("hog cell=2 at=[1,2.5]", "at to hold integers");
  refused("match_template template=@part", "a template that fits", speckles({10, 1}, 0.5));
  refused("match_template template=@part", "the elements and channels of", row_of(Type::f32, {1}));
}

}  // namespace
}  // namespace onepass::test
