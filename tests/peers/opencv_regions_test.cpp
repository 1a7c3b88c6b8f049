#include <opencv2/imgproc.hpp>
#include <set>

#include "../region_scenes.hpp"

namespace onepass::test {
namespace {

cv::Mat bytes_of(const Host& host) {
  return cv::Mat(std::vector<u8>(host.values.begin(), host.values.end()), true)
      .reshape(host.shape.channels, static_cast<int>(host.shape.height));
}

Host host_of(const cv::Mat& mat, Type type) {
  cv::Mat wide;
  mat.convertTo(wide, CV_64F);
  const double* first = wide.ptr<double>();
  return {image_shape(type, mat.channels(), {mat.cols, mat.rows}), {first, first + mat.total() * mat.channels()}};
}

class OpenCvRegions : public OnDeviceUncompiled {};
INSTANTIATE_ON_EACH_DEVICE(OpenCvRegions);

TEST_P(OpenCvRegions, PropertiesAgree) {
  for (const Host& host : {speckles({131, 77}, 0.55), speckles({131, 77}, 0.3), drawn(bench::spiral, {70, 99})}) {
    cv::Mat labels;
    cv::Mat stats;
    cv::Mat centroids;
    const int count =
        cv::connectedComponentsWithStats(bytes_of(host), labels, stats, centroids, 4, CV_32S, cv::CCL_WU) - 1;
    EXPECT_TRUE(same(apply(host, "label connectivity=4"), host_of(labels, Type::i32)));
    const std::vector<Host> found =
        parts(host, fmt::format("label connectivity=4 | region_properties capacity={}", count));
    EXPECT_EQ(found[0].values[0], count);
    EXPECT_EQ(found[1].values[0], 0);
    EXPECT_EQ(found[2].values, host_of(stats(cv::Rect(4, 1, 1, count)), Type::i64).values);
    EXPECT_EQ(found[3].values, host_of(stats(cv::Rect(0, 1, 4, count)), Type::i32).values);
    EXPECT_EQ(found[4].values, host_of(centroids.rowRange(1, count + 1), Type::f64).values);
  }
}

TEST_P(OpenCvRegions, ContoursAgree) {
  using Points = std::vector<std::array<Number, 2>>;
  // A hole's contour starts elsewhere in OpenCV.
  const auto from_least = [](Points points) {
    Points least = points;
    for (std::size_t k = 0; k < points.size(); ++k) {
      std::ranges::rotate(points, points.begin() + 1);
      if (points < least) least = points;
    }
    return least;
  };
  for (const Host& scene : hard_scenes()) {
    const Host host = apply(scene, "threshold value=1 when=greater");
    std::vector<std::vector<cv::Point>> outlines;
    std::vector<cv::Vec4i> nesting;
    cv::findContours(bytes_of(host), outlines, nesting, cv::RETR_CCOMP, cv::CHAIN_APPROX_NONE);
    std::multiset<std::pair<bool, Points>> expected;
    for (std::size_t k = 0; k < outlines.size(); ++k) {
      Points points;
      for (const cv::Point& point : outlines[k]) points.push_back({Number(point.x), Number(point.y)});
      const bool hole = nesting[k][3] >= 0;
      expected.emplace(hole, hole ? from_least(points) : points);
    }
    const std::vector<Host> traced = parts(host, "contours capacity=16384");
    std::multiset<std::pair<bool, Points>> found;
    for (int k = 0; k < traced[0].values[0]; ++k) {
      Points points;
      for (auto at = static_cast<i64>(traced[2].values[k]); at < traced[2].values[k + 1]; ++at)
        points.push_back({traced[5].at(at, 0, 0), traced[5].at(at, 0, 1)});
      const bool hole = traced[4].values[k] != 0;
      found.emplace(hole, hole ? from_least(points) : points);
    }
    EXPECT_TRUE(found == expected) << to_string(host.shape) << ": " << found.size() << " against " << expected.size();
  }
}

TEST_P(OpenCvRegions, FloodsAgree) {
  for (const int channels : {1, 3}) {
    const Host host = drawn(bench::photo, {203, 151}, channels);
    for (const int flags : {4, 8, 4 | cv::FLOODFILL_FIXED_RANGE, 8 | cv::FLOODFILL_FIXED_RANGE}) {
      const bool fixed = (flags & cv::FLOODFILL_FIXED_RANGE) != 0;
      const int high = fixed ? 25 : 14;
      cv::Mat filled = bytes_of(host);
      cv::floodFill(filled, {100, 20}, cv::Scalar::all(250), nullptr, cv::Scalar::all(14), cv::Scalar::all(high),
                    flags);
      const std::string steps = fmt::format("flood_fill x=100 y=20 value=250 low=14 high={} connectivity={} range={}",
                                            high, flags & 15, fixed ? "seed" : "neighbour");
      EXPECT_TRUE(same(apply(host, steps), host_of(filled, Type::u8))) << steps;
    }
  }
}

TEST_P(OpenCvRegions, CannyAgrees) {
  for (const Host& host : {drawn(bench::photo, {203, 151}), drawn(bench::photo, {203, 151}, 3),
                           drawn(bench::faint_spiral, {160, 121}), random_host(image_shape(Type::u8, 3, {65, 33})),
                           random_host(image_shape(Type::u8, 1, {1, 9})), speckles({1, 1}, 0)}) {
    for (const bool l2 : {false, true}) {
      cv::Mat edges;
      const std::string steps = fmt::format("canny low=50.5 high=200 norm={}", l2 ? "l2" : "l1");
      cv::Canny(bytes_of(host), edges, 50.5, 200, 3, l2);
      EXPECT_TRUE(same(apply(host, steps), host_of(edges, Type::u8))) << steps;
      std::array<cv::Mat, 2> slopes;
      for (const int axis : {0, 1})
        cv::Scharr(bytes_of(host), slopes[axis], CV_16S, 1 - axis, axis, 1, 0, cv::BORDER_REPLICATE);
      cv::Canny(slopes[0], slopes[1], edges, 50.5, 200, l2);
      EXPECT_TRUE(same(apply(host, steps + " kernel=scharr"), host_of(edges, Type::u8))) << steps;
      cv::Canny(bytes_of(host), edges, 50.5, 200, 5, l2);
      EXPECT_TRUE(same(apply(host, steps + " size=5"), host_of(edges, Type::u8))) << steps;
    }
  }
}

TEST_P(OpenCvRegions, HarrisAgrees) {
  const Host host = drawn(bench::photo, {203, 151});
  for (const int size : {2, 5}) {
    cv::Mat response;
    cv::cornerHarris(bytes_of(host), response, size, 3, 0.06, cv::BORDER_REPLICATE);
    const Host expected = host_of(response, Type::f32);
    EXPECT_TRUE(close_to(apply(host, fmt::format("harris window={} k=0.06 scale={}", size, std::pow(1020.0, -4))),
                         expected, 1e-5 * largest_in(expected)));
  }
}

TEST_P(OpenCvRegions, HoughAgrees) {
  cv::Mat drawing = cv::Mat::zeros(120, 161, CV_8U);
  cv::line(drawing, {3, 9}, {150, 100}, 255);
  cv::line(drawing, {140, 5}, {20, 110}, 255);
  cv::line(drawing, {40, 0}, {55, 119}, 255);
  std::vector<cv::Vec3f> lines;
  cv::HoughLines(drawing, lines, 1, CV_PI / 180, 49);
  const std::vector<Host> found = parts(host_of(drawing, Type::u8), "hough_lines threshold=50 capacity=50");
  ASSERT_GE(lines.size(), 3);
  ASSERT_EQ(found[0].values[0], lines.size());
  for (int k = 0; k < std::ssize(lines); ++k) {
    EXPECT_EQ(found[2].at(k, 0, 0), lines[k][0]);
    EXPECT_NEAR(found[2].at(k, 0, 1), lines[k][1] * 180 / CV_PI, 1e-4);
    EXPECT_EQ(found[3].at(k, 0), lines[k][2]);
  }
}

TEST_P(OpenCvRegions, LargeTemplatesAgree) {
  const Host host = random_host(image_shape(Type::u8, 1, {611, 403}));
  for (const Size size : {Size{13, 13}, Size{41, 30}, Size{400, 260}, Size{200, 1}}) {
    const Host pattern = random_host(image_shape(Type::u8, 1, size), 2);
    cv::Mat scores;
    cv::matchTemplate(bytes_of(host), bytes_of(pattern), scores, cv::TM_CCOEFF_NORMED);
    // OpenCV's transforms are in f32.
    EXPECT_TRUE(
        close_to(apply(host, "match_template template=@part", {{"part", pattern}}), host_of(scores, Type::f32), 1e-5));
  }
}

}  // namespace
}  // namespace onepass::test
