// The workloads in OpenCV, with every buffer allocated once.
#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "workloads.hpp"

namespace onepass::bench {
namespace {

cv::Size cv_size(Size size) { return {static_cast<int>(size.width), static_cast<int>(size.height)}; }

template <class T, class Layout>
cv::Mat mat(const Image<T, Layout>& image) {
  return {cv_size(image.size()), CV_MAKETYPE(cv::DataType<T>::depth, Layout::channels), image.data()};
}

cv::Mat mat(const Vector<f32>& signal) { return {1, static_cast<int>(signal.length()), CV_32F, signal.data()}; }

struct Buffers {
  cv::Mat a, b, c, d;
  std::array<cv::Mat, 3> planes;
  /// A result per frame, as onepass has.
  std::map<i64, cv::Mat> out;

  void to_tensor(const cv::Mat& picture, i64 item) {
    cv::split(picture, planes.data());
    for (int k = 0; k < 3; ++k)
      planes.at(k).convertTo(out[3 * item + k], CV_32F, 1 / stddev.at(k), -mean.at(k) / stddev.at(k));
  }

  void letterbox(const cv::Mat& frame, i64 item) {
    const Rect picture = LetterboxTransform(video_size, tensor_size).picture();
    const auto bar = static_cast<int>(picture.y);
    cv::resize(frame, a, cv_size({picture.width, picture.height}));
    cv::copyMakeBorder(a, b, bar, bar, 0, 0, cv::BORDER_CONSTANT, cv::Scalar::all(114));
    to_tensor(b, item);
  }
};

using Call = std::function<void(Buffers&, int)>;
using Calls = std::map<std::string, Call>;
constexpr int replicate = cv::BORDER_REPLICATE;

Calls pipelines(const Data& d) {
  Calls calls;
  calls["letterbox"] = [&](Buffers& t, int) {
    for (i64 k = 0; k < d.video.items(); ++k) t.letterbox(mat(d.video[k]), k);
  };
  calls["nv12_letterbox"] = [&](Buffers& t, int) {
    for (i64 k = 0; k < d.nv12_video.items(); ++k) {
      cv::cvtColor(mat(d.nv12_video[k]), t.c, cv::COLOR_YUV2RGB_NV12);
      t.letterbox(t.c, k);
    }
  };
  calls["crops"] = [&](Buffers& t, int) {
    for (int k = 0; k < box_count; ++k) {
      const Box& box = d.boxes[k];
      cv::resize(mat(d.rgb[0])(cv::Rect2f(box.x, box.y, box.width, box.height)), t.a, cv_size(crop_size));
      t.to_tensor(t.a, k);
    }
  };
  calls["tone"] = [&](Buffers& t, int k) {
    cv::subtract(mat(d.rgb[k]), cv::Scalar(10, 20, 30), t.a);
    cv::multiply(t.a, cv::Scalar(3, 5, 7), t.a, 0.25);
    cv::add(t.a, cv::Scalar(9, 8, 7), t.a);
    cv::divide(t.a, cv::Scalar(2, 3, 4), t.out[k]);
  };
  calls["thumbnail"] = [&](Buffers& t, int k) {
    cv::Matx33f sharpen = cv::Matx33f::all(-0.125F);
    sharpen(1, 1) = 2;
    cv::resize(mat(d.rgb[k]), t.a, cv_size(d.scaled(1, 3)), 0, 0, cv::INTER_LANCZOS4);
    cv::cvtColor(t.a, t.b, cv::COLOR_RGB2GRAY);
    cv::max(t.b, 128, t.b);
    cv::filter2D(t.b, t.out[k], -1, sharpen, {-1, -1}, 0, replicate);
  };
  calls["edges"] = [&](Buffers& t, int k) {
    cv::cvtColor(mat(d.rgb[k]), t.a, cv::COLOR_RGB2GRAY);
    cv::GaussianBlur(t.a, t.b, {5, 5}, 1.1, 1.1, replicate);
    cv::spatialGradient(t.b, t.c, t.d, 3, replicate);
    cv::absdiff(t.c, 0, t.c);
    cv::absdiff(t.d, 0, t.d);
    cv::add(t.c, t.d, t.c);
    cv::compare(t.c, 100, t.out[k], cv::CMP_GT);
  };
  calls["inspect"] = [&](Buffers& t, int k) {
    std::array<cv::Point, 2> places;
    cv::absdiff(mat(d.rgb[k]), mat(d.other_rgb[k]), t.a);
    cv::cvtColor(t.a, t.b, cv::COLOR_RGB2GRAY);
    cv::minMaxLoc(t.b, nullptr, nullptr, &places[0], &places[1]);
    cv::meanStdDev(t.b, t.c, t.d);
  };
  calls["energy"] = [&](Buffers& t, int) {
    cv::multiply(mat(d.signals[0]), mat(d.signals[1]), t.a);
    cv::add(t.a, mat(d.signals[2]), t.a);
    t.b = cv::Mat(1, 1, CV_64F, t.a.dot(t.a));
  };
  return calls;
}

void add_pointwise(Calls& calls, const Data& d) {
  const auto extremes = [](const cv::Mat& image) {
    std::array<cv::Point, 2> places;
    cv::minMaxLoc(image, nullptr, nullptr, &places[0], &places[1]);
  };
  calls["add"] = [&](Buffers& t, int k) { cv::add(mat(d.gray[k]), mat(d.other_gray[k]), t.out[k]); };
  calls["add_constant"] = [&](Buffers& t, int k) { cv::add(mat(d.rgb[k]), cv::Scalar(10, 20, 30), t.out[k]); };
  calls["divide_constant"] = [&](Buffers& t, int k) { cv::divide(mat(d.rgb[k]), cv::Scalar(2, 3, 4), t.out[k]); };
  calls["gray"] = [&](Buffers& t, int k) { cv::cvtColor(mat(d.rgb[k]), t.out[k], cv::COLOR_RGB2GRAY); };
  calls["convert"] = [&](Buffers& t, int k) { mat(d.rgb[k]).convertTo(t.out[k], CV_32F); };
  calls["from_nv12"] = [&](Buffers& t, int k) { cv::cvtColor(mat(d.nv12[k]), t.out[k], cv::COLOR_YUV2RGB_NV12); };
  calls["min_index_rgb"] = [&, extremes](Buffers& t, int k) {
    cv::split(mat(d.rgb[k]), t.planes.data());
    for (const cv::Mat& plane : t.planes) extremes(plane);
  };
  calls["min_index_f32"] = [&, extremes](Buffers&, int k) { extremes(mat(d.real[k])); };
  calls["min_max_index"] = [&, extremes](Buffers&, int k) { extremes(mat(d.gray[k])); };
  calls["mean_stddev"] = [&](Buffers& t, int k) { cv::meanStdDev(mat(d.gray[k]), t.a, t.b); };
  calls["integral"] = [&](Buffers& t, int k) { cv::integral(mat(d.gray[k]), t.out[k], CV_32S); };
  calls["histogram"] = [&](Buffers& t, int k) {
    cv::calcHist(std::vector{mat(d.gray[k])}, {0}, cv::noArray(), t.a, {256}, {0, 256});
  };
}

void add_geometry(Calls& calls, const Data& d) {
  const auto resize_by = [&](int mode) {
    return [&, mode](Buffers& t, int k) { cv::resize(mat(d.rgb[k]), t.out[k], cv_size(d.scaled(2, 3)), 0, 0, mode); };
  };
  calls["demosaic"] = [&](Buffers& t, int k) { cv::demosaicing(mat(d.gray[k]), t.out[k], cv::COLOR_BayerGB2RGB_EA); };
  calls["pad"] = [&](Buffers& t, int k) {
    const cv::Mat inner = mat(d.rgb[k])(cv::Rect({0, 0}, cv_size(d.size) - cv::Size(32, 32)));
    cv::copyMakeBorder(inner, t.out[k], 16, 16, 16, 16, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED,
                       cv::Scalar::all(114));
  };
  calls["transpose"] = [&](Buffers& t, int k) { cv::transpose(mat(d.rgb[k]), t.out[k]); };
  calls["resize_linear"] = resize_by(cv::INTER_LINEAR);
  calls["resize_cubic"] = resize_by(cv::INTER_CUBIC);
  calls["resize_lanczos"] = resize_by(cv::INTER_LANCZOS4);
  calls["resize_area"] = resize_by(cv::INTER_AREA);
  calls["warp_affine"] = [&](Buffers& t, int k) {
    cv::warpAffine(mat(d.rgb[k]), t.out[k], cv::Matx23d(ten_degrees[0].data()), cv_size(d.size));
  };
  calls["remap"] = [&](Buffers& t, int k) {
    cv::remap(mat(d.rgb[k]), t.out[k], mat(d.map_x), mat(d.map_y), cv::INTER_LINEAR);
  };
}

void add_windows(Calls& calls, const Data& d) {
  for (const int n : {3, 5, 15}) {
    const std::string suffix = fmt::format("_{}", n);
    calls["gaussian" + suffix] = [&, n](Buffers& t, int k) {
      cv::GaussianBlur(mat(d.gray[k]), t.out[k], {n, n}, 0.15 * n + 0.35, 0, replicate);
    };
    calls["box" + suffix] = [&, n](Buffers& t, int k) {
      cv::blur(mat(d.gray[k]), t.out[k], {n, n}, {-1, -1}, replicate);
    };
    calls["median" + suffix] = [&, n](Buffers& t, int k) { cv::medianBlur(mat(d.gray[k]), t.out[k], n); };
    calls["dilate" + suffix] = [&, n](Buffers& t, int k) {
      cv::dilate(mat(d.gray[k]), t.out[k], cv::Mat::ones(n, n, CV_8U));
    };
  }
  calls["filter_7"] = [&](Buffers& t, int k) {
    cv::filter2D(mat(d.real[k]), t.out[k], -1, cv::Mat(7, 7, CV_32F, 0.02), {-1, -1}, 0, replicate);
  };
}

}  // namespace

Peer opencv_peer(const Data& data) {
  Calls calls = pipelines(data);
  add_pointwise(calls, data);
  add_geometry(calls, data);
  add_windows(calls, data);
  Peer peer;
  for (const auto& entry : calls) {
    peer[entry.first] = [call = entry.second, buffers = Buffers()](int unit) mutable { call(buffers, unit); };
  }
  return peer;
}

}  // namespace onepass::bench
