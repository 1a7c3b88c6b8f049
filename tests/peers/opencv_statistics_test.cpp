#include <cmath>
#include <opencv2/imgproc.hpp>

#include "../support.hpp"

namespace onepass::test {
namespace {

ON_EACH_DEVICE(OpenCvStatistics);

TEST_P(OpenCvStatistics, ContrastStepsAgree) {
  skip_gpu_compiles();
  for (const unsigned seed : {1, 2, 3}) {
    Host host = random_host(image_shape(Type::u8, 1, {211, 97}), seed);
    for (Number& value : host.values) value = std::floor(20 + 199 * std::pow(value / 255, seed + 0.5));
    std::vector<u8> bytes(host.values.begin(), host.values.end());
    const cv::Mat image(97, 211, CV_8U, bytes.data());
    cv::Mat result;
    const auto expected = [&] { return Host{host.shape, {result.datastart, result.dataend}}; };
    cv::equalizeHist(image, result);
    EXPECT_TRUE(same(apply(host, "equalize"), expected()));
    cv::normalize(image, result, 0, 255, cv::NORM_MINMAX);
    EXPECT_TRUE(same(apply(host, "auto_contrast"), expected()));
    EXPECT_EQ(apply(host, "otsu").values.at(0), cv::threshold(image, result, 0, 255, cv::THRESH_OTSU));
  }
}

}  // namespace
}  // namespace onepass::test
