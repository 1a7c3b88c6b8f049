#include <opencv2/imgproc.hpp>

#include "../support.hpp"

namespace onepass::test {
namespace {

Host through_opencv(const Host& host, const std::function<void(const cv::Mat&, cv::Mat&)>& call) {
  std::vector<u8> bytes(host.values.begin(), host.values.end());
  cv::Mat result;
  call(cv::Mat(static_cast<int>(host.shape.height), static_cast<int>(host.shape.width), CV_8UC(host.shape.channels),
               bytes.data()),
       result);
  return {image_shape(Type::u8, result.channels(), {result.cols, result.rows}), {result.datastart, result.dataend}};
}

ON_EACH_DEVICE(OpenCv);

TEST_P(OpenCv, ResizesAgree) {
  const Host host = random_host(image_shape(Type::u8, 3, {480, 270}));
  for (const cv::Size size : {cv::Size(200, 100), cv::Size(240, 135), cv::Size(64, 36), cv::Size(96, 54),
                              cv::Size(960, 540), cv::Size(333, 97), cv::Size(1001, 555)}) {
    for (const auto& mode : std::map<std::string, int>{{"nearest", cv::INTER_NEAREST_EXACT},
                                                       {"linear", cv::INTER_LINEAR},
                                                       {"cubic", cv::INTER_CUBIC},
                                                       {"area", cv::INTER_AREA}}) {
      // OpenCV's own versions disagree where a centre falls on an edge between pixels.
      if (mode.first == "nearest" && size.width % 96 != 0) continue;
      const std::string steps =
          fmt::format("resize width={} height={} interpolation={}", size.width, size.height, mode.first);
      const Host expected =
          through_opencv(host, [&](auto& from, auto& to) { cv::resize(from, to, size, 0, 0, mode.second); });
      EXPECT_TRUE(close_to(apply(host, steps), expected, mode.first == "nearest" ? 0 : 0.5)) << steps;
    }
  }
}

TEST_P(OpenCv, FiltersAgree) {
  const Host host = random_host(image_shape(Type::u8, 3, {97, 41}));
  const auto agrees = [&](const std::string& steps, Number slack,
                          const std::function<void(const cv::Mat&, cv::Mat&)>& call) {
    EXPECT_TRUE(close_to(apply(host, steps), through_opencv(host, call), slack)) << steps;
  };
  agrees("gray", 0.5, [](auto& from, auto& to) { cv::cvtColor(from, to, cv::COLOR_RGB2GRAY); });
  agrees("gaussian sigma=1.1 size=5 border=mirror", 0.5, [](auto& from, auto& to) {
    cv::GaussianBlur(from, to, {5, 5}, 1.1);
  });
  agrees("box size=[4,3] border=reflect", 0.5, [](auto& from, auto& to) {
    cv::blur(from, to, {4, 3}, {-1, -1}, cv::BORDER_REFLECT);
  });
  for (const int n : {5, 7, 11})
    agrees(fmt::format("median size={}", n), 0, [&](auto& from, auto& to) { cv::medianBlur(from, to, n); });
  agrees("dilate size=[2,4]", 0, [](auto& from, auto& to) { cv::dilate(from, to, cv::Mat::ones(4, 2, CV_8U)); });
  agrees("erode size=[20,2]", 0, [](auto& from, auto& to) { cv::erode(from, to, cv::Mat::ones(2, 20, CV_8U)); });
}

}  // namespace
}  // namespace onepass::test
