// The cases that OpenCV has a counterpart of, in whichever formats it takes. These are timed, not compared.
#include <opencv2/imgproc.hpp>

#include "measure.hpp"

namespace onepass::bench {
namespace {

/// One frame's arrays. The results are allocated by the first call.
struct Arrays {
  cv::Mat in, out, extra;
  std::vector<cv::Mat> planes;
  std::map<std::string, cv::Mat> operands;

  const cv::Mat& operator[](const std::string& name) const { return operands.at(name); }
  cv::Size share(double part) const { return {static_cast<int>(in.cols * part), static_cast<int>(in.rows * part)}; }
  /// The type of a derivative.
  int signed_depth() const { return in.depth() == CV_8U ? CV_16S : CV_32F; }
};

using Calls = std::map<std::string, std::function<void(Arrays&)>>;
#define CV(...) [=](Arrays& a) { __VA_ARGS__; }
constexpr int replicate = cv::BORDER_REPLICATE;

Calls pointwise() {
  const auto colour = [](int code) { return CV(cv::cvtColor(a.in, a.out, code)); };
  return {
      {"abs_diff", CV(cv::absdiff(a.in, a["other"], a.out))},
      {"add_rgb", CV(cv::addWeighted(a.in, 0.5, a["other"], 0.5, 0, a.out))},
      {"subtract", CV(cv::subtract(a.in, a["other"], a.out))},
      {"multiply", CV(cv::multiply(a.in, a["other"], a.out, 1.0 / 256))},
      {"divide", CV(cv::divide(a.in, a["other"], a.out, 16))},
      {"minimum", CV(cv::min(a.in, a["other"], a.out))},
      {"bit_and", CV(cv::bitwise_and(a.in, a["other"], a.out))},
      {"bit_not", CV(cv::bitwise_not(a.in, a.out))},
      {"sqrt_f32", CV(cv::sqrt(a.in, a.out))},
      {"exp", CV(cv::exp(a.in, a.out))},
      {"pow", CV(cv::pow(a.in, 2.2, a.out))},
      {"formula", CV(cv::magnitude(a.in, a["other"], a.out))},
      {"copy", CV(a.in.copyTo(a.out))},
      {"scale_range_up", CV(a.in.convertTo(a.out, CV_16S, 257, -32768))},
      {"scale_range_down", CV(a.in.convertTo(a.out, CV_8U, 1.0 / 257))},
      {"threshold", CV(cv::threshold(a.in, a.out, 100, 0, cv::THRESH_TRUNC))},
      {"compare", CV(cv::compare(a.in, 100, a.out, cv::CMP_GT))},
      {"lut", CV(cv::LUT(a.in, cv::Mat::zeros(1, 256, CV_8U), a.out))},
      {"planar", CV(cv::split(a.in, a.planes))},
      {"extract_channel", CV(cv::extractChannel(a.in, a.out, 1))},
      {"merge", CV(cv::merge(std::vector{a.in, a["other"], a["third"]}, a.out))},
      {"color_twist", CV(cv::transform(a.in, a.out, cv::Matx34f::all(0.3F)))},
      {"swap_channels", colour(cv::COLOR_RGB2BGR)},
      {"swap_channels_add", colour(cv::COLOR_RGB2BGRA)},
      {"duplicate_channel", colour(cv::COLOR_GRAY2RGB)},
      {"gray", colour(cv::COLOR_RGB2GRAY)},
      {"premultiply", colour(cv::COLOR_RGBA2mRGBA)},
      {"unpremultiply", colour(cv::COLOR_mRGBA2RGBA)},
      {"to_space_hsv", colour(cv::COLOR_RGB2HSV_FULL)},
      {"from_space_hsv", colour(cv::COLOR_HSV2RGB_FULL)},
      {"to_space_lab", colour(cv::COLOR_LRGB2Lab)},
      {"from_space_lab", colour(cv::COLOR_Lab2LRGB)},
      {"to_space_xyz", colour(cv::COLOR_RGB2XYZ)},
      {"from_nv12", colour(cv::COLOR_YUV2RGB_NV12)},
      {"from_yuv_i420", colour(cv::COLOR_YUV2RGB_I420)},
      {"from_yuv_uyvy", colour(cv::COLOR_YUV2BGRA_UYVY)},
      {"from_yuv_yuv444", colour(cv::COLOR_YUV2RGB)},
      {"to_yuv_i420", colour(cv::COLOR_RGB2YUV_I420)},
      {"to_yuv_yuv444", colour(cv::COLOR_RGB2YUV)},
      {"demosaic", colour(cv::COLOR_BayerGB2RGB_EA)},
  };
}

Calls windows() {
  const auto filter = [](int side) {
    return CV(cv::filter2D(a.in, a.out, -1, cv::Mat(side, side, CV_32F, 0.01), {-1, -1}, 0, replicate));
  };
  const auto box = [](int side) { return CV(cv::blur(a.in, a.out, {side, side}, {-1, -1}, replicate)); };
  const auto median = [](int side) { return CV(cv::medianBlur(a.in, a.out, side)); };
  const auto morph = [](int operation, cv::Size size, int shape = cv::MORPH_RECT) {
    return CV(cv::morphologyEx(a.in, a.out, operation, cv::getStructuringElement(shape, size)));
  };
  const auto sobel = [](int x, int y, int side) {
    return CV(cv::Sobel(a.in, a.out, a.signed_depth(), x, y, side, 1, 0, replicate));
  };
  const auto bilateral = [](int side) { return CV(cv::bilateralFilter(a.in, a.out, side, 30, 2, replicate)); };
  return {
      {"filter", filter(3)},
      {"sharpen", filter(3)},
      {"high_pass", filter(5)},
      {"filter_11_f32", filter(11)},
      {"gaussian", CV(cv::GaussianBlur(a.in, a.out, {3, 3}, 1, 1, replicate))},
      {"separable_filter", CV(cv::GaussianBlur(a.in, a.out, {3, 3}, 0, 0, replicate))},
      {"box", box(5)},
      {"box_15_f32", box(15)},
      {"box_31_rgb", box(31)},
      {"box_101_f32", box(101)},
      {"median", median(3)},
      {"median_7", median(7)},
      {"median_31", median(31)},
      {"dilate", morph(cv::MORPH_DILATE, {3, 3})},
      {"dilate_15", morph(cv::MORPH_DILATE, {15, 15})},
      {"dilate_31", morph(cv::MORPH_DILATE, {31, 31})},
      {"dilate_31_rgb", morph(cv::MORPH_DILATE, {31, 31})},
      {"dilate_101", morph(cv::MORPH_DILATE, {101, 101})},
      {"erode", morph(cv::MORPH_ERODE, {5, 3})},
      {"erode_cross", morph(cv::MORPH_ERODE, {3, 3}, cv::MORPH_CROSS)},
      {"opening", morph(cv::MORPH_OPEN, {3, 3})},
      {"top_hat", morph(cv::MORPH_TOPHAT, {3, 3})},
      {"morph_gradient", morph(cv::MORPH_GRADIENT, {3, 3})},
      {"derivative", sobel(1, 0, 3)},
      {"derivative_5", sobel(0, 1, 5)},
      {"derivative_scharr", sobel(0, 1, cv::FILTER_SCHARR)},
      {"laplace", CV(cv::Laplacian(a.in, a.out, a.signed_depth(), 5, 1, 0, replicate))},
      {"bilateral", bilateral(5)},
      {"bilateral_9_rgb", bilateral(9)},
      {"adaptive_threshold",
       CV(cv::adaptiveThreshold(a.in, a.out, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY, 7, 2.5))},
  };
}

Calls geometry() {
  const cv::Matx33d matrix(0.875, 0.0625, 3, 0.03125, 0.875, 2, 1e-5, 2e-5, 1);
  constexpr int backwards = cv::INTER_LINEAR | cv::WARP_INVERSE_MAP;
  return {
      {"crop", CV(a.in(cv::Rect({5, 3}, a.share(0.5))).copyTo(a.out))},
      {"pad", CV(cv::copyMakeBorder(a.in, a.out, 5, 3, 7, 9, cv::BORDER_WRAP))},
      {"flip", CV(cv::flip(a.in, a.out, -1))},
      {"transpose_f32", CV(cv::transpose(a.in, a.out))},
      {"resize", CV(cv::resize(a.in, a.out, a.share(0.75)))},
      {"resize_by", CV(cv::resize(a.in, a.out, {}, 0.7, 0.9, cv::INTER_CUBIC))},
      {"pyramid_down", CV(cv::pyrDown(a.in, a.out))},
      {"pyramid_up", CV(cv::pyrUp(a.in, a.out))},
      {"warp_affine", CV(cv::warpAffine(a.in, a.out, matrix.get_minor<2, 3>(0, 0), a.in.size(), backwards))},
      {"warp_perspective", CV(cv::warpPerspective(a.in, a.out, matrix, a.in.size(), backwards))},
      {"rotate", CV(cv::warpAffine(a.in, a.out, cv::getRotationMatrix2D({0, 0}, 3, 1), a.share(0.75)))},
      {"remap_catmull_rom", CV(cv::remap(a.in, a.out, a["x"], a["y"], cv::INTER_CUBIC))},
  };
}

Calls statistics_and_features() {
  const auto label = CV(cv::connectedComponents(a.in, a.out));
  const auto distance = CV(cv::distanceTransform(a.in, a.out, cv::DIST_L2, cv::DIST_MASK_PRECISE));
  const auto canny = CV(cv::Canny(a.in, a.out, 50, 100));
  const auto match = [](int method) { return CV(cv::matchTemplate(a.in, a["part"], a.out, method)); };
  return {
      {"sum", CV(cv::sum(a.in))},
      {"sum_f32", CV(cv::sum(a.in))},
      {"sum_rows", CV(cv::reduce(a.in, a.out, 1, cv::REDUCE_SUM, CV_64F))},
      {"sum_columns", CV(cv::reduce(a.in, a.out, 0, cv::REDUCE_SUM, CV_64F))},
      {"sum_columns_u8", CV(cv::reduce(a.in, a.out, 0, cv::REDUCE_SUM, CV_32S))},
      {"mean_masked", CV(cv::mean(a.in, a["mask"]))},
      {"mean_stddev_f32", CV(cv::meanStdDev(a.in, a.out, a.extra))},
      {"min_index", CV(cv::Point place; cv::minMaxLoc(a.in, nullptr, nullptr, &place))},
      {"norm_f32", CV(cv::norm(a.in))},
      {"norm_diff", CV(cv::norm(a.in, a["other"], cv::NORM_L1))},
      {"psnr", CV(cv::PSNR(a.in, a["other"]))},
      {"dot", CV(a.in.dot(a["other"]))},
      {"equalize", CV(cv::equalizeHist(a.in, a.out))},
      {"integral", CV(cv::integral(a.in, a.out, CV_32S))},
      {"integral_squares", CV(cv::integral(a.in, a.out, a.extra, CV_32S, CV_64F))},
      {"label", label},
      {"label_noise", label},
      {"distance_transform", distance},
      {"distance_transform_sparse", distance},
      {"canny", canny},
      {"canny_rgb", canny},
      {"harris", CV(cv::cornerHarris(a.in, a.out, 5, 3, 0.04))},
      {"match_template", match(cv::TM_CCOEFF_NORMED)},
      {"match_template_f32", match(cv::TM_CCORR)},
  };
}

/// Empty for a type that OpenCV does not compute in.
cv::Mat mat(const Array& array) {
  static const std::map<Type, int> depths{
      {Type::u8, CV_8U}, {Type::u16, CV_16U}, {Type::i16, CV_16S}, {Type::i32, CV_32S}, {Type::f32, CV_32F}};
  const Shape& shape = array.shape();
  if (!depths.contains(shape.type)) return {};
  return {static_cast<int>(shape.height), static_cast<int>(shape.width),
          CV_MAKETYPE(depths.at(shape.type), shape.channels), array.data(),
          static_cast<std::size_t>(array.strides().row)};
}

}  // namespace

Peer opencv_peer(const Staged& staged, int frames) {
  Calls calls = pointwise();
  for (const auto more : {windows, geometry, statistics_and_features}) calls.merge(more());
  const Case& definition = staged.definition();
  const auto found = calls.find(definition.name);
  if (found == calls.end() || mat(staged.array("input", 0)).empty()) return {};
  std::vector<Arrays> all(frames);
  for (int frame = 0; frame < frames; ++frame) {
    all[frame].in = mat(staged.array("input", frame));
    for (const auto& [name, operand] : definition.operands) {
      if (definition.steps.find("@" + name) != std::string::npos)
        all[frame].operands[name] = mat(staged.array(name, frame));
    }
  }
  staged.stream().wait();
  try {
    found->second(all[0]);
  } catch (const cv::Exception&) {
    return {};
  }
  return {{definition.name, [call = found->second, all](int frame) mutable { call(all[frame]); }}};
}

}  // namespace onepass::bench
