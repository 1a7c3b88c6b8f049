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

std::string match_steps(int measure, int mode, bool normalize) {
  constexpr std::array measures{"squared_difference", "correlation", "coefficient"};
  constexpr std::array modes{"valid", "same", "full"};
  return fmt::format("match_template template=@part measure={} mode={} normalize={}", measures[measure], modes[mode],
                     normalize);
}

i64 overhang(i64 side, int mode) { return std::array{i64{0}, side / 2, side - 1}[mode]; }

TEST_P(FeatureSteps, MatchesEqualTheirSums) {
  int turn = 0;
  for (const Host& image : hosts_of_all_types({37, 22})) {
    for (const Size size : {Size{4, 11}, Size{15, 10}}) {
      const Host pattern = random_host(image_shape(image.shape.type, image.shape.channels, size), 50);
      const int measure = turn % 3;
      const int mode = turn / 3 % 3;
      const bool normalize = turn++ % 5 < 3;
      const std::string steps = match_steps(measure, mode, normalize);
      const Host scores = apply(image, steps, {{"part", pattern}});
      ASSERT_EQ(scores.shape.size(), (Size{37 + (mode - 1) * (size.width - 1), 22 + (mode - 1) * (size.height - 1)}));
      const Host expected = make_host(scores.shape, [&](i64 x, i64 y, int c) {
        return plain_score(image, pattern, x - overhang(size.width, mode), y - overhang(size.height, mode), c,
                           static_cast<Similarity>(measure), normalize);
      });
      EXPECT_TRUE(close_to(scores, expected)) << steps << " of " << to_string(image.shape);
    }
  }
}

TEST_P(FeatureSteps, BytesMatchAtEveryWidthAndAlignment) {
  constexpr std::array<Size, 12> sizes{
      {{1, 1}, {2, 9}, {15, 8}, {16, 16}, {17, 3}, {18, 25}, {33, 2}, {34, 17}, {50, 1}, {1, 40}, {83, 7}, {31, 33}}};
  int turn = 0;
  for (const Size size : sizes) {
    for (int mode = 0; mode < 3; ++mode, ++turn) {
      const int channels = turn % 7 < 5 ? 1 : turn % 7 - 2;
      const Host image = random_host(image_shape(Type::u8, channels, {turn % 5 < 3 ? 260 : 141, 43}));
      const Host pattern = random_host(image_shape(Type::u8, channels, size), 50);
      const int measure = (turn + turn / 3) % 3;
      const bool normalize = turn % 4 != 3 && size.width * size.height > 1;
      const std::string steps = match_steps(measure, mode, normalize);
      const Host scores = apply(image, steps, {{"part", pattern}});
      const Host some = make_host(image_shape(Type::f32, channels, {scores.shape.width, 1}),
                                  [&](i64 x, i64, int c) { return scores.at(x, x % scores.shape.height, c); });
      const Host expected = make_host(some.shape, [&](i64 x, i64, int c) {
        const Number score = plain_score(image, pattern, x - overhang(size.width, mode),
                                         x % scores.shape.height - overhang(size.height, mode), c,
                                         static_cast<Similarity>(measure), normalize);
        return std::isnan(score) ? 0 : score;
      });
      EXPECT_TRUE(close_to(some, expected)) << steps << " with " << to_string(pattern.shape);
    }
  }
}

TEST_P(FeatureSteps, SumsOfBrightBytesStayExactAround32Bits) {
  for (const i64 side : {257, 258}) {
    const auto bright = [](i64 x, i64 y, int) { return x == 5 && y == 7 ? 254 : 255; };
    const Host image = make_host(image_shape(Type::u8, 1, {side + 1, side}), bright);
    const Operands part{{"part", make_host(image_shape(Type::u8, 1, {side, side}), bright)}};
    EXPECT_THAT(apply(image, match_steps(0, 0, false), part).values, ElementsAre(0, 2));
    EXPECT_THAT(apply(image, match_steps(1, 0, false), part).values[0], static_cast<f32>(side * side * 65025 - 509));
    EXPECT_THAT(apply(image, match_steps(2, 0, true), part).values,
                ElementsAre(1, -1 / static_cast<f32>(side * side - 1)));
  }
}

TEST_P(FeatureSteps, LargeTemplatesEqualTheirSums) {
  int measure = 0;
  for (const Size size : {Size{17, 16}, Size{70, 33}, Size{300, 1}, Size{2, 140}, Size{700, 3}, Size{3, 1100}}) {
    const Host image = random_host(image_shape(Type::f32, 1, {size.width + 290, size.height + 50}));
    const Host pattern = random_host(image_shape(Type::f32, 1, size), 50);
    const Host scores = apply(image, match_steps(++measure % 3, 0, true), {{"part", pattern}});
    for (i64 x = 0; x <= 290; x += 10) {
      const i64 y = x % 51;
      EXPECT_NEAR(scores.at(x, y), plain_score(image, pattern, x, y, 0, static_cast<Similarity>(measure % 3), true),
                  1e-6)
          << to_string(pattern.shape);
    }
  }
}

TEST_P(FeatureSteps, LongThinTemplatesFindThemselves) {
  for (const auto& [type, size] : {std::pair{Type::u8, Size{512, 3}}, std::pair{Type::u8, Size{513, 3}},
                                   std::pair{Type::f32, Size{1, 256}}, std::pair{Type::f64, Size{256, 1}}}) {
    const Host image = random_host(image_shape(type, 1, {size.width + 40, size.height + 20}));
    const Host part =
        make_host(image_shape(type, 1, size), [&](i64 x, i64 y, int) { return image.at(x + 35, y + 17); });
    const Host scores = apply(image, match_steps(2, 0, true), {{"part", part}});
    EXPECT_NEAR(scores.at(35, 17), 1, 1e-12);
    EXPECT_NEAR(scores.at(40, 20), plain_score(image, part, 40, 20, 0, Similarity::coefficient, true), 1e-7);
  }
}

TEST_P(FeatureSteps, EachItemMayHaveItsOwnTemplate) {
  const auto batch_of = [](Host first, const Host& second) {
    first.shape.batched = true;
    first.shape.items = 2;
    std::ranges::copy(second.values, back_inserter(first.values));
    return first;
  };
  for (const Type type : {Type::u8, Type::f32}) {
    const auto some = [&](Size size, int seed) { return random_host(image_shape(type, 2, size), seed); };
    const auto scores = [&](const Host& image, const Host& part) {
      return apply(image, match_steps(2, 1, true), {{"part", part}});
    };
    const std::array images{some({40, 30}, 1), some({40, 30}, 2)};
    const std::array templates{some({6, 5}, 3), some({6, 5}, 4)};
    EXPECT_TRUE(same(scores(batch_of(images[0], images[1]), batch_of(templates[0], templates[1])),
                     batch_of(scores(images[0], templates[0]), scores(images[1], templates[1]))));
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

TEST_P(FeatureSteps, HoughLinesEqualASortedPlainCount) {
  constexpr int angles = 25;
  constexpr int origin = 200;
  const Host points = speckles({150, 41}, 0.9);
  std::vector<std::array<int, 2UL * origin>> votes(angles + 2);
  for (int angle = 0; angle < angles; ++angle) {
    const double theta = angle * 7.25 * M_PI / 180;
    for (i64 k = 0; k < std::ssize(points.values); ++k) {
      const auto [y, x] = std::div(k, points.shape.width);
      const f32 rho = static_cast<f32>(x) * static_cast<f32>(std::cos(theta)) +
                      static_cast<f32>(y) * static_cast<f32>(std::sin(theta));
      votes[angle + 1][origin + std::lrint(rho)] += points.values[k] != 0 ? 1 : 0;
    }
  }
  std::vector<std::array<int, 3>> peaks;
  for (int row = 1; row <= angles; ++row) {
    for (int bin = 1; bin + 1 < 2 * origin; ++bin) {
      const int own = votes[row][bin];
      if (own > votes[row][bin - 1] && own >= votes[row][bin + 1] && own > votes[row - 1][bin] &&
          own >= votes[row + 1][bin])
        peaks.push_back({-own, row - 1, bin - origin});
    }
  }
  std::ranges::sort(peaks);
  ASSERT_GT(peaks.size(), 300);
  for (const i64 capacity : {3, 300, 9000}) {
    const std::vector<Host> found =
        parts(points, fmt::format("hough_lines threshold=1 theta_step=7.25 capacity={}", capacity));
    const i64 stored = std::min(capacity, std::ssize(peaks));
    EXPECT_THAT(found[1].values, ElementsAre(std::ssize(peaks) - stored));
    for (i64 k = 0; k < capacity; ++k) {
      const auto [fewer, angle, rho] = k < stored ? peaks[k] : std::array{0, 0, 0};
      ASSERT_THAT((std::array{found[3].at(k, 0), found[2].at(k, 0, 1), found[2].at(k, 0, 0)}),
                  ElementsAre(-fewer, angle * 7.25, rho))
          << k;
    }
  }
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

Host plain_descriptors(const Host& image, const std::vector<std::array<int, 2>>& corners, Size cells, int side,
                       int block, int bins) {
  const i64 across = cells.width - block + 1;
  const i64 blocks = across * (cells.height - block + 1);
  Host descriptors{image_shape(Type::f32, 1, {blocks * block * block * bins, std::ssize(corners)}), {}};
  for (const auto& [left, top] : corners) {
    for (i64 index = 0; index < blocks; ++index) {
      std::vector<Number> all;
      for (int k = 0; k < block * block; ++k) {
        std::ranges::copy(plain_cell(image, left + side * (index % across + k % block),
                                     top + side * (index / across + k / block), side, bins),
                          back_inserter(all));
      }
      const Number norm = std::sqrt(std::inner_product(all.begin(), all.end(), all.begin(), 0.0L));
      for (const Number bin : all) descriptors.values.push_back(norm == 0 ? 0 : bin / norm);
    }
  }
  return descriptors;
}

TEST_P(FeatureSteps, DescriptorsOfAnyCellsBlocksAndBins) {
  for (const auto& [type, side, block, bins] : {std::tuple{Type::u8, 1, 1, 2}, std::tuple{Type::f32, 3, 6, 9},
                                                std::tuple{Type::i32, 20, 2, 360}, std::tuple{Type::u16, 8, 3, 17}}) {
    const Host image = random_host(image_shape(type, block % 4 + 1, {47, 42}));
    const std::string steps = fmt::format("hog cell={} block={} bins={} at=[[0,0],[-9,-5]]", side, block, bins);
    // An error in a direction moves a share between two bins, in proportion to their number.
    EXPECT_TRUE(close_to(apply(image, steps),
                         plain_descriptors(image, {{0, 0}, {-9, -5}}, {47 / side, 42 / side}, side, block, bins),
                         bins * 1e-7))
        << steps;
  }
  const Host no_corners{image_shape(Type::i32, 1, {2, 0}), {}};
  EXPECT_EQ(apply(speckles({16, 16}, 0.5), "hog at=@at", {{"at", no_corners}}).shape.size(), (Size{36, 0}));
}

TEST_P(FeatureSteps, DescriptorsEqualAPlainLoop) {
  const Host image = random_host(image_shape(Type::u8, 3, {41, 30}));
  const Host expected = plain_descriptors(image, {{3, 4}, {-2, 20}, {100, 0}}, {4, 3}, 5, 2, 7);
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
