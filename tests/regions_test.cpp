#include <cmath>
#include <numeric>
#include <onepass/list.hpp>
#include <onepass/steps/geometry.hpp>
#include <onepass/steps/regions.hpp>

#include "region_scenes.hpp"

namespace onepass::test {
namespace {
using testing::ElementsAre;

class RegionSteps : public OnDeviceUncompiled {};
INSTANTIATE_ON_EACH_DEVICE(RegionSteps);

TEST_P(RegionSteps, LabelsMatchASearch) {
  std::vector<Host> scenes = hard_scenes();
  for (const Size size : {Size{531, 107}, Size{512, 70}, Size{7, 9400}, Size{2112, 35}, Size{2135, 34}})
    scenes.push_back(speckles(size, 0.4));
  scenes.push_back(speckles({600, 70}, 0.03));
  for (const Host& host : scenes) {
    for (const int connectivity : {4, 8}) {
      for (const bool background : {true, false}) {
        const Host expected = components_of(host.shape.size(), connectivity, [&](i64 a, i64 b) {
          return host.values[a] == host.values[b] && (!background || host.values[a] != 0);
        });
        EXPECT_TRUE(
            same(apply(host, fmt::format("label connectivity={} background={}", connectivity, background)), expected));
      }
    }
  }
}

TEST_P(RegionSteps, EveryTypeAndChannelCounts) {
  const Host gray = speckles({37, 11}, 0.3, 2);
  for (const Host& like : hosts_of_all_types(gray.shape.size())) {
    const Host host =
        make_host(like.shape, [&](i64 x, i64 y, int c) { return c + 1 == like.shape.channels ? gray.at(x, y) : 0; });
    for (const std::string steps : {"label", "boundaries", "distance_transform", "flood_mask x=5 y=5 low=1"})
      EXPECT_TRUE(same(apply(host, steps), apply(gray, steps))) << steps << " of " << to_string(host.shape);
    const Host one =
        make_host(image_shape(like.shape.type, 1, gray.shape.size()), [&](i64 x, i64 y, int) { return gray.at(x, y); });
    for (const std::string steps : {"watershed", "signed_distance"})
      EXPECT_TRUE(same(apply(one, steps), apply(gray, steps))) << steps << " of " << to_string(one.shape);
  }
}

TEST_P(RegionSteps, PropertiesOfThousandsOfRegions) {
  const Host labels = apply(speckles({300, 290}, 0.42), "label connectivity=4");
  const auto count = static_cast<i64>(std::ranges::max(labels.values));
  ASSERT_GT(count, 1000);
  std::vector<std::array<std::vector<i64>, 2>> pixels(count + 1);
  for (i64 k = 0; k < std::ssize(labels.values); ++k) {
    pixels[static_cast<i64>(labels.values[k])][0].push_back(k % 300);
    pixels[static_cast<i64>(labels.values[k])][1].push_back(k / 300);
  }
  const std::vector<Host> found = parts(labels, fmt::format("region_properties capacity={}", count));
  for (i64 k = 0; k < count; ++k) {
    for (const int axis : {0, 1}) {
      const std::vector<i64>& own = pixels[k + 1][axis];
      const auto [least, most] = std::ranges::minmax(own);
      ASSERT_EQ(found[2].at(k, 0), own.size());
      ASSERT_EQ(found[3].at(axis, k), least);
      ASSERT_EQ(found[3].at(2 + axis, k), most - least + 1);
      ASSERT_EQ(found[4].at(k, 0, axis),
                static_cast<double>(std::reduce(own.begin(), own.end())) / static_cast<double>(own.size()));
    }
  }
}

TEST_P(RegionSteps, ASmallCapacityIsReported) {
  const std::vector<Host> found = parts(row_of(Type::i16, {1, 1, 0, 5, -3, 3}), "region_properties capacity=3");
  EXPECT_THAT(found[0].values, ElementsAre(3));
  EXPECT_THAT(found[1].values, ElementsAre(2));
  EXPECT_THAT(found[2].values, ElementsAre(2, 0, 1));
  EXPECT_THAT(found[3].values, ElementsAre(0, 0, 2, 1, 0, 0, 0, 0, 5, 0, 1, 1));
  EXPECT_THAT(found[4].values, ElementsAre(0.5, 0, 0, 0, 5, 0));
  const std::vector<Host> traced = parts(row_of(Type::u8, {1, 1, 1, 0, 2}), "contours capacity=3");
  EXPECT_THAT(traced[0].values, ElementsAre(0));
  EXPECT_THAT(traced[1].values, ElementsAre(2));
}

TEST_P(RegionSteps, TouchingLabelsHaveTheirOwnContours) {
  const std::vector<Host> traced = parts(row_of(Type::u8, {1, 1, 1, 2}), "contours capacity=5");
  EXPECT_THAT(traced[2].values, ElementsAre(0, 4, 5, 5, 5, 5));
  EXPECT_THAT(traced[3].values, ElementsAre(1, 2, 0, 0, 0));
  EXPECT_THAT(traced[5].values, ElementsAre(0, 0, 1, 0, 2, 0, 1, 0, 3, 0));
  EXPECT_THAT(apply(row_of(Type::u8, {0, 1, 1, 1, 2, 2}), "boundaries").values, ElementsAre(0, 255, 0, 255, 255, 0));
  EXPECT_THAT(apply(row_of(Type::u8, {0, 1, 1}), "boundaries background=false").values, ElementsAre(255, 255, 0));
}

TEST_P(RegionSteps, SubpixelContoursGoRoundACone) {
  const auto radius = [](Number x, Number y) { return std::hypot(x - 20.3L, y - 17.6L); };
  const Host ring =
      make_host(image_shape(Type::f32, 1, {41, 37}), [&](i64 x, i64 y, int) { return -std::abs(radius(x, y) - 10); });
  const std::vector<Host> traced = parts(ring, "subpixel_contours level=-4 capacity=200");
  ASSERT_THAT(traced[0].values, ElementsAre(2));
  for (int contour = 0; contour < 2; ++contour) {
    const auto first = static_cast<i64>(traced[2].at(contour, 0));
    const auto end = static_cast<i64>(traced[2].at(contour + 1, 0));
    const Host& points = traced[4];
    Number area = 0;
    for (i64 k = first; k < end; ++k) {
      const i64 next = k + 1 < end ? k + 1 : first;
      EXPECT_NEAR(radius(points.at(k, 0, 0), points.at(k, 0, 1)), contour == 0 ? 14 : 6, 0.03);
      area += (points.at(next, 0, 0) * points.at(k, 0, 1) - points.at(k, 0, 0) * points.at(next, 0, 1)) / 2;
    }
    EXPECT_EQ(traced[3].at(contour, 0), contour);
    EXPECT_NEAR(area, contour == 0 ? M_PI * 14 * 14 : -M_PI * 6 * 6, 1);
  }
  EXPECT_THAT(parts(row_of(Type::u8, {10, 0}), "subpixel_contours level=2.5 capacity=5")[4].values,
              ElementsAre(0, 0, 0, 0, 0, 0, 0.75, 0, 0, 0));
}

/// By trying every site: the leftmost of the nearest, and then the uppermost.
std::array<Host, 3> plain_voronoi(const Host& host) {
  const Size size = host.shape.size();
  std::vector<std::array<i64, 2>> sites;
  for (i64 k = 0; k < size.width * size.height; ++k) {
    if (host.at(k / size.height, k % size.height) == 0) sites.push_back({k / size.height, k % size.height});
  }
  std::array<Host, 3> parts{Host{image_shape(Type::f32, 1, size), {}}, Host{image_shape(Type::i32, 2, size), {}},
                            Host{image_shape(Type::i32, 2, size), {}}};
  for (i64 k = 0; k < size.width * size.height; ++k) {
    const std::array own{k % size.width, k / size.width};
    const auto square = [&](const auto& site) {
      return (site[0] - own[0]) * (site[0] - own[0]) + (site[1] - own[1]) * (site[1] - own[1]);
    };
    const auto nearest = std::ranges::min_element(sites, {}, square);
    parts[0].values.push_back(sites.empty() ? infinity : static_cast<float>(std::sqrt(square(*nearest))));
    for (const int axis : {0, 1}) {
      parts[1].values.push_back(sites.empty() ? -1 : (*nearest)[axis]);
      parts[2].values.push_back(sites.empty() ? 0 : (*nearest)[axis] - own[axis]);
    }
  }
  return parts;
}

TEST_P(RegionSteps, TheNearestSiteIsExact) {
  std::vector<Host> scenes = hard_scenes();
  for (const Size size : {Size{700, 90}, Size{9, 1100}, Size{40000, 2}, Size{13000, 2}, Size{4200, 5}, Size{513, 3}})
    scenes.push_back(speckles(size, 7.0 / static_cast<double>(size.width * size.height)));
  for (const Host& host : scenes) {
    const std::array<Host, 3> expected = plain_voronoi(host);
    const std::vector<Host> found = parts(host, "voronoi");
    for (int k = 0; k < 3; ++k) EXPECT_TRUE(same(found[k], expected[k]));
    EXPECT_TRUE(same(apply(host, "distance_transform"), expected[0]));
  }
}

TEST_P(RegionSteps, SignedDistanceIsZeroAtTheEdge) {
  EXPECT_THAT(apply(row_of(Type::u8, {0, 0, 255, 255, 255, 0}), "signed_distance").values,
              ElementsAre(-1.5, -0.5, 0.5, 1.5, 0.5, -0.5));
  EXPECT_THAT(apply(row_of(Type::u8, {0, 10, 25, 30, 90}), "signed_distance low=10 high=30").values,
              ElementsAre(-1.75, -0.75, 0.25, 1.25, 2.25));
  EXPECT_THAT(apply(row_of(Type::f32, {1, 2}), "signed_distance").values, ElementsAre(infinity, infinity));
  EXPECT_THAT(apply(row_of(Type::f32, {0, not_a_number}), "signed_distance").values, ElementsAre(-infinity, -infinity));
}

TEST_P(RegionSteps, AMasksSignedDistanceIsThatToTheOtherSide) {
  for (const Host& mask : {drawn(bench::spiral, {70, 45}), speckles({150, 70}, 0.002), speckles({150, 70}, 0.998)}) {
    const Host inverse = make_host(mask.shape, [&](i64 x, i64 y, int) { return mask.at(x, y) == 0 ? 1 : 0; });
    const Host inner = plain_voronoi(mask)[0];
    const Host outer = plain_voronoi(inverse)[0];
    EXPECT_TRUE(same(apply(mask, "signed_distance"), make_host(inner.shape, [&](i64 x, i64 y, int) {
                       return mask.at(x, y) != 0 ? inner.at(x, y) - 0.5 : 0.5 - outer.at(x, y);
                     })));
  }
}

TEST_P(RegionSteps, FloodsPaintAndOutline) {
  const Host row = row_of(Type::u8, {9, 3, 4, 5, 6, 9, 5});
  EXPECT_THAT(apply(row, "flood_fill x=2 y=0 value=0 low=3 high=6 range=absolute boundary=1").values,
              ElementsAre(9, 1, 0, 0, 1, 9, 5));
  EXPECT_TRUE(same(apply(row, "flood_fill x=0 y=0 value=0 low=3 high=6 range=absolute"), row));
  EXPECT_THAT(apply(row_of(Type::i64, {0x1p60L, 0x1p60L + 1}), "flood_mask x=0 y=0").values, ElementsAre(255, 0));
  const Host line = drawn(bench::spiral, {301, 203});
  EXPECT_TRUE(same(apply(line, "flood_mask x=0 y=0 connectivity=4"), line));
}

/// Follows the rule in the manual, a pixel at a time, to the first pixel of each one's minimum.
std::vector<i64> plain_minima(const Host& host, int connectivity) {
  const Size size = host.shape.size();
  const std::vector<Number>& height = host.values;
  std::vector<i64> next(height.size());
  for (i64 pixel = 0; pixel < std::ssize(next); ++pixel) {
    next[pixel] = pixel;
    for (const i64 other : neighbours_of(pixel, size, connectivity))
      next[pixel] = height[other] < height[next[pixel]] ? other : next[pixel];
  }
  const Host flats = components_of(size, connectivity, [&](i64 a, i64 b) { return next[a] == a && next[b] == b; });
  std::map<Number, i64> firsts;
  std::map<Number, i64> outlets;
  for (i64 pixel = 0; pixel < std::ssize(next); ++pixel) {
    firsts.emplace(flats.values[pixel], pixel);
    for (const i64 other : neighbours_of(pixel, size, connectivity)) {
      if (next[pixel] != pixel && height[other] == height[pixel]) outlets.emplace(flats.values[other], pixel);
    }
  }
  std::vector<i64> minima;
  for (i64 start = 0; start < std::ssize(next); ++start) {
    i64 pixel = start;
    while (next[pixel] != pixel || outlets.contains(flats.values[pixel]))
      pixel = next[pixel] != pixel ? next[pixel] : outlets[flats.values[pixel]];
    minima.push_back(firsts[flats.values[pixel]]);
  }
  return minima;
}

TEST_P(RegionSteps, BasinsFollowTheSteepestDescent) {
  std::vector<Host> scenes = hard_scenes();
  scenes.push_back(drawn(bench::photo, {150, 101}));
  for (const Host& host : scenes) {
    for (const int connectivity : {4, 8}) {
      const std::vector<i64> minima = plain_minima(host, connectivity);
      const Size size = host.shape.size();
      EXPECT_TRUE(same(apply(host, fmt::format("watershed connectivity={}", connectivity)),
                       components_of(size, connectivity, [&](i64 a, i64 b) { return minima[a] == minima[b]; })));
      EXPECT_TRUE(
          same(apply(host, fmt::format("watershed_segments connectivity={}", connectivity)),
               make_host(host.shape, [&](i64 x, i64 y, int) { return host.values[minima[y * size.width + x]]; })));
    }
  }
}

TEST_P(RegionSteps, LinesBetweenBasins) {
  const Host row = row_of(Type::u8, {200, 250, 9, 250, 190});
  const auto drawn_as = [&](const std::string& style) {
    return apply(row, "watershed_segments boundary=" + style).values;
  };
  EXPECT_THAT(drawn_as("black"), ElementsAre(200, 0, 9, 9, 0));
  EXPECT_THAT(drawn_as("white"), ElementsAre(200, 255, 9, 9, 255));
  EXPECT_THAT(drawn_as("contrast"), ElementsAre(200, 255, 9, 9, 0));
  EXPECT_THAT(drawn_as("only"), ElementsAre(255, 0, 255, 255, 0));
  EXPECT_THAT(apply(row_of(Type::f32, {1, not_a_number, 0, 0}), "watershed").values, ElementsAre(1, 2, 2, 2));
}

TEST_P(RegionSteps, TypedStepsOnListsAndViews) {
  const Image<u8> wide({5, 2}, std::vector<u8>{1, 0, 1, 0, 1, 0, 0, 1, 0, 0}, stream());
  const ImageList<u8> images{wide, wide.view({1, 0, 3, 2})};
  const auto regions = run(stream(), images | label() | region_properties(3));
  EXPECT_THAT(regions[0].areas.to_host(stream()), ElementsAre(1, 2, 1));
  EXPECT_THAT(regions[1].count.to_host(stream()), ElementsAre(1));

  const Image<i32> canvas({7, 2}, stream());
  run_into(stream(), canvas.view({1, 0, 5, 2}), wide | label({.connectivity = 4}));
  EXPECT_THAT(canvas.to_host(stream()), ElementsAre(0, 1, 0, 2, 0, 3, 0, 0, 0, 0, 2, 0, 0, 0));

  const auto [traced, lines, nearest, basins] =
      run(stream(), wide | contours(9), wide | subpixel_contours(0.5, 20), wide | voronoi(), wide | watershed());
  EXPECT_THAT(traced.count.to_host(stream()), ElementsAre(3));
  EXPECT_THAT(lines.count.to_host(stream()), ElementsAre(3));
  EXPECT_EQ(nearest.site.to_host(stream())[1], 1);
  EXPECT_EQ(basins.to_host(stream()).back(), 2);
  const auto chain = flood_fill(2, 0, 0) | watershed_segments(SegmentBoundary::only) | boundaries() | flood_mask(0, 0) |
                     distance_transform() | signed_distance();
  EXPECT_EQ(run(stream(), wide | chain).size(), wide.size());
}

TEST_P(RegionSteps, AViewGetsTheResultAndNothingRoundIt) {
  for (const Size size : {Size{301, 70}, Size{5, 400}}) {
    const Host host = speckles(size, 0.3);
    for (const std::string steps : {"label", "flood_mask x=0 y=0 low=1 range=absolute high=1", "distance_transform"}) {
      const Host alone = apply(host, steps);
      const Host around = make_host(image_shape(alone.shape.type, 1, {size.width + 3, size.height + 1}),
                                    [](i64, i64, int) { return 7; });
      const Array canvas = upload(around, stream());
      run_into(stream(), std::array{canvas.view({1, 0, size.width, size.height})},
               std::array{AnyExpr(upload(host, stream())) | parse(steps)});
      EXPECT_TRUE(same(
          download(canvas, stream()),
          make_host(around.shape, [&](i64 x, i64 y, int) { return alone.bordered(x - 1, y, 0, Border::constant, 7); })))
          << steps;
    }
  }
}

TEST_P(RegionSteps, EachLargeImageOfABatchHasItsOwnRegions) {
  const Batch<u8> tiles(3, {3, 2}, std::vector<u8>{1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0}, stream());
  const auto regions = run(
      stream(), tiles | pad({.right = 1497, .bottom = 998, .border = Border::wrap}) | label() | region_properties(2));
  EXPECT_THAT(regions.overflow.to_host(stream()), ElementsAre(249998, 249998, 498));
  EXPECT_THAT(regions.areas.to_host(stream()), ElementsAre(1, 1, 2, 2, 2000, 2000));
}

TEST_P(RegionSteps, BadInputIsRefused) {
  const Host gray = speckles({4, 3}, 0.5);
  const auto refused = [&](const Host& host, const std::string& steps, const std::string& words) {
    EXPECT_THAT([&] { apply(host, steps); }, fails_with(words)) << steps;
  };
  refused(gray, "label connectivity=6", "label: expected a connectivity of 4 or 8");
  refused({image_shape(Type::u8, 1, {0, 3}), {}}, "label", "at least one pixel");
  refused(gray, "convert type=f32 | region_properties capacity=3", "labels that an i32 holds");
  refused(gray, "contours capacity=0", "capacity to be an integer from 1");
  refused(drawn(bench::photo, {4, 3}, 3), "watershed", "one channel");
  refused(gray, "signed_distance low=1", "low to be below high");
  refused(gray, "flood_mask x=4 y=0", "x to be an integer from 0 to 3");
  refused(gray, "flood_mask x=0 y=0 low=-1", "distances of 0 or more");
  refused(gray, "flood_mask x=0 y=0 low=2 range=absolute", "low to be at most high");
  refused(gray, "flood_mask x=0 y=0 low=2 range=neighbour", "the same numbers");
  refused(gray, "flood_fill x=0 y=0 value=300", "a value that u8 holds");
}

TEST_P(RegionSteps, TooManyPixelsAreRefused) {
  const Host pixel = row_of(Type::u8, {1});
  EXPECT_THAT([&] { apply(pixel, "pad right=65535 bottom=65535 | label"); }, fails_with("at most 4000000000 pixels"));
  for (const std::string step : {"watershed", "canny low=1 high=2", "flood_mask x=0 y=0 range=neighbour"})
    EXPECT_THAT([&] { apply(pixel, "pad right=46340 bottom=46340 | " + step); },
                fails_with("at most 2000000000 pixels"));
}

}  // namespace
}  // namespace onepass::test
