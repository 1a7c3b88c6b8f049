#include "workloads.hpp"

namespace onepass::bench {
namespace {

template <class Storage>
AnyExpr pick(const Storage& batch, Frame frame) {
  return frame ? batch.array().item(*frame) : batch.array();
}

template <class Storage>
auto on(const Storage& batch, const AnyChain& chain) {
  return [=](Frame frame) { return std::vector{pick(batch, frame) | chain}; };
}

double area(Size size) { return static_cast<double>(size.width * size.height); }

std::vector<Workload> pipelines(const Data& d) {
  const double pixels = area(d.size);
  const auto to_tensor = convert<f32>() | normalize(mean, stddev) | planar();
  const int videos = 2 * d.frames;
  const double tensor_bytes = 12 * area(tensor_size);
  const auto& [offset, gain, lift, divisor] = d.tones;
  const auto inspect = [&](Frame frame) {
    const AnyExpr change = pick(d.rgb, frame) | abs_diff(pick(d.other_rgb, frame)) | gray();
    return std::vector{change | min_max_index(), change | mean_stddev()};
  };
  const auto crops = [&, to_tensor](Frame) {
    return std::vector{(d.rgb[0] | crop_resize(d.device_boxes, crop_size) | to_tensor).erased()};
  };
  const auto energy = [&](Frame) {
    return std::vector{((d.signals[0] * d.signals[1] + d.signals[2]) | square() | sum()).erased()};
  };
  // At 3:1 a linear resize needs one luma or RGB row in three, and two chroma rows in three.
  return {
      {"letterbox", 95, videos * (area(video_size) + tensor_bytes), on(d.video, letterbox(tensor_size) | to_tensor),
       videos, videos},
      {"nv12_letterbox", 110, videos * (area(video_size) * 2 / 3 + tensor_bytes),
       on(d.nv12_video, from_nv12(YuvMatrix::bt709, YuvRange::limited) | letterbox(tensor_size) | to_tensor), videos,
       videos},
      {"crops", 110, 3 * pixels + box_count * 12 * area(crop_size), crops, 1},
      {"tone", 21.5, 6 * pixels,
       on(d.rgb, subtract(offset) | multiply(gain, {.scale = 2}) | add(lift) | divide(divisor)), d.frames},
      {"thumbnail", 26, 3 * pixels + area(d.scaled(1, 3)),
       on(d.rgb, resize(d.scaled(1, 3), {Interpolation::lanczos}) | gray() | threshold(128, When::less) | sharpen()),
       d.frames},
      {"edges", 25, 4 * pixels,
       on(d.rgb, gray() | gaussian(1.1, {.size = 5}) | gradient_magnitude(Norm::l1) | compare(100, When::greater)),
       d.frames},
      {"inspect", 24, 6 * pixels, inspect, d.frames},
      {"energy", 275, 12.0 * static_cast<double>(d.signals[0].length()), energy, 1},
  };
}

std::vector<Workload> single_steps(const Data& d) {
  std::vector<Workload> steps;
  const auto step = [&](std::string name, double target, double bytes_per_pixel,
                        std::function<std::vector<AnyExpr>(Frame)> exprs) {
    steps.push_back({std::move(name), target, bytes_per_pixel * area(d.size), std::move(exprs), d.frames});
  };
  const auto shrink = [&](Interpolation interpolation) { return on(d.rgb, resize(d.scaled(2, 3), {interpolation})); };
  constexpr double shrink_bytes = 3 + 3 * 4.0 / 9;
  const auto& [top, bottom] = ten_degrees;
  step("add", 9.5, 3, [&](Frame frame) { return std::vector{pick(d.gray, frame) | add(pick(d.other_gray, frame))}; });
  step("add_constant", 19, 6, on(d.rgb, add(d.tones[0])));
  step("divide_constant", 21, 6, on(d.rgb, divide(d.tones[3])));
  step("gray", 13, 4, on(d.rgb, gray()));
  step("convert", 48, 15, on(d.rgb, convert<f32>()));
  step("from_nv12", 17, 4.5, on(d.nv12, from_nv12(YuvMatrix::bt709, YuvRange::limited)));
  step("pad", 21, 6,
       on(d.rgb.view({0, 0, d.size.width - 32, d.size.height - 32}), pad({16, 16, 16, 16, Border::constant, 114})));
  step("transpose", 24, 6, on(d.rgb, transpose()));
  step("resize_linear", 14.5, shrink_bytes, shrink(Interpolation::linear));
  step("resize_cubic", 23, shrink_bytes, shrink(Interpolation::cubic));
  step("resize_lanczos", 40, shrink_bytes, shrink(Interpolation::lanczos));
  step("resize_area", 20, shrink_bytes, shrink(Interpolation::area));
  step("warp_affine", 29, 6, on(d.rgb, warp_affine({{top.begin(), top.end()}, {bottom.begin(), bottom.end()}})));
  step("remap", 48, 14, on(d.rgb, remap(d.map_x, d.map_y)));
  step("demosaic", 14.5, 4, on(d.gray, demosaic(BayerPattern::grbg)));
  step("gaussian_5", 11, 2, on(d.gray, gaussian(1.1, {.size = 5})));
  step("gaussian_15", 25, 2, on(d.gray, gaussian(2.6, {.size = 15})));
  step("box_15", 15, 2, on(d.gray, box(15)));
  step("filter_7", 35, 8, on(d.real, filter(d.kernel)));
  step("median_3", 12, 2, on(d.gray, median(3)));
  step("median_5", 50, 2, on(d.gray, median(5)));
  step("dilate_3", 6.8, 2, on(d.gray, dilate(3)));
  step("dilate_15", 15, 2, on(d.gray, dilate(15)));
  step("min_index_rgb", 14, 3, on(d.rgb, min_index()));
  step("min_index_f32", 12, 4, on(d.real, min_index()));
  step("min_max_index", 5.5, 1, on(d.gray, min_max_index()));
  step("mean_stddev", 4.5, 1, on(d.gray, mean_stddev()));
  step("histogram", 5.2, 1, on(d.gray, histogram(256, 0, 256)));
  step("integral", 30, 5, on(d.gray, parse("integral type=i32 wrap=true")));
  return steps;
}

}  // namespace

std::vector<Workload> make_workloads(const Data& data) {
  std::vector<Workload> all = pipelines(data);
  for (Workload& step : single_steps(data)) all.push_back(std::move(step));
  return all;
}

}  // namespace onepass::bench
