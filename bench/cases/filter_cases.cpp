// NPP convolves, so its kernels are ours in reverse. It truncates where onepass rounds, hence the tolerances of 1.
#include "cases/npp_border.hpp"

namespace onepass::bench {
namespace {

constexpr double f32_sums = 1e-5;

double ramp(i64 x, i64 y, int /*channel*/, Size size) { return static_cast<double>(y * size.width + x + 1); }

/// `ramp` in reverse.
template <class T>
std::vector<T> countdown(int count) {
  std::vector<T> values;
  for (int k = count; k > 0; --k) values.push_back(static_cast<T>(k));
  return values;
}

std::vector<Case> linear() {
  return {
      {.name = "filter",
       .steps = "filter kernel=[[1,2,3],[4,5,6],[7,8,9]] divisor=45",
       .npp = NPP_BORDERED(nppiFilterBorder_8u_C1R_Ctx, u8, u8, c.upload(countdown<i32>(9)), {3, 3}, {1, 1}, 45),
       .tolerance = 1},
      {.name = "filter_device_i16",
       // This function's window ends at the pixel.
       .steps = "filter kernel=@kernel type=i16 anchor=[4,4]",
       .input = {.range = {{0, 63}}},
       .operands = {{"kernel", {.type = Type::f32, .size = {{5, 5}}, .pattern = ramp}}},
       .npp = NPP_BORDERED(nppiFilterBorder32f_8u16s_C1R_Ctx, u8, i16, c.upload(countdown<f32>(25)), {5, 5}, {2, 2})},
      {.name = "filter_11_f32",
       .steps = "filter kernel=@kernel",
       .input = {Type::f32},
       .operands = {{"kernel", {.type = Type::f32, .size = {{11, 11}}, .pattern = ramp}}},
       .npp = NPP_BORDERED(nppiFilterBorder_32f_C1R_Ctx, f32, f32, c.upload(countdown<f32>(121)), {11, 11}, {5, 5}),
       .relative = f32_sums},
      {.name = "separable_filter_row",
       .steps = "separable_filter x=[1,2,3,4,5] divisor=15",
       .npp = NPP_BORDERED(nppiFilterRowBorder_8u_C1R_Ctx, u8, u8, c.upload(countdown<i32>(5)), 5, 2, 15),
       .tolerance = 1},
      {.name = "separable_filter_column",
       .steps = "separable_filter y=[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]",
       .input = {Type::f32},
       .npp = NPP_BORDERED(nppiFilterColumnBorder_32f_C1R_Ctx, f32, f32, c.upload(countdown<f32>(17)), 17, 8),
       .relative = f32_sums},
      {.name = "separable_filter",
       .steps = "separable_filter x=[0.25,0.5,0.25] y=[0.25,0.5,0.25]",
       .input = {.channels = 3},
       .npp = NPP_BORDERED(nppiFilterGaussAdvancedBorder_8u_C3R_Ctx, u8, u8, 3, c.upload(std::vector{.25F, .5F, .25F})),
       .tolerance = 1},
      {.name = "gaussian_25", .steps = "gaussian sigma=4"},
      {.name = "gaussian_37", .steps = "gaussian sigma=6"},
      {.name = "gaussian",
       .steps = "gaussian sigma=1 size=3",
       .npp = NPP_BORDERED(nppiFilterGaussBorder_8u_C1R_Ctx, u8, u8, NPP_MASK_SIZE_3_X_3),
       .tolerance = 1},
      {.name = "sharpen",
       .steps = "sharpen",
       .npp = NPP_BORDERED(nppiFilterSharpenBorder_8u_C1R_Ctx, u8, u8),
       .tolerance = 1},
      {.name = "unsharp",
       .steps = "unsharp sigma=1 size=5 amount=0.5",
       .npp = NPP(return nppiFilterUnsharpBorder_8u_C1R_Ctx(c.in(), c.step, {0, 0}, c.out(), c.out_step(), c.size, 2, 1,
                                                            0.5F, 0, NPP_BORDER_REPLICATE, c.scratch(), c.cx)),
       .tolerance = 1},
  };
}

#define NPP_GRADIENT(function, From, To, norm)                                                                        \
  NPP(return function(c.in<From>(), c.step, c.size, {0, 0}, c.out<To>(0), c.out_step(0), c.out<To>(1), c.out_step(1), \
                      c.out<To>(2), c.out_step(2), c.out<f32>(3), c.out_step(3), c.size, NPP_MASK_SIZE_3_X_3, norm,   \
                      NPP_BORDER_REPLICATE, c.cx))

std::vector<Case> derivatives() {
  return {
      {.name = "derivative",
       .steps = "derivative x=1 type=u8",
       .npp = NPP_BORDERED(nppiFilterSobelVertBorder_8u_C1R_Ctx, u8, u8)},
      {.name = "derivative_5",
       .steps = "derivative y=1 size=5",
       .npp = NPP_BORDERED(nppiFilterSobelHorizBorder_8u16s_C1R_Ctx, u8, i16, NPP_MASK_SIZE_5_X_5)},
      {.name = "derivative_second",
       .steps = "derivative x=2",
       .npp = NPP_BORDERED(nppiFilterSobelVertSecondBorder_8u16s_C1R_Ctx, u8, i16, NPP_MASK_SIZE_3_X_3)},
      {.name = "derivative_mixed",
       .steps = "derivative x=1 y=1 | multiply value=-1",
       .npp = NPP_BORDERED(nppiFilterSobelCrossBorder_8u16s_C1R_Ctx, u8, i16, NPP_MASK_SIZE_3_X_3)},
      {.name = "derivative_scharr",
       .steps = "derivative y=1 kernel=scharr",
       .npp = NPP_BORDERED(nppiFilterScharrHorizBorder_8u16s_C1R_Ctx, u8, i16)},
      {.name = "derivative_prewitt",
       .steps = "derivative y=1 kernel=prewitt",
       .input = {Type::f32},
       .npp = NPP_BORDERED(nppiFilterPrewittHorizBorder_32f_C1R_Ctx, f32, f32),
       .tolerance = f32_sums},
      {.name = "roberts",
       .steps = "roberts diagonal=down type=u8",
       .npp = NPP_BORDERED(nppiFilterRobertsDownBorder_8u_C1R_Ctx, u8, u8)},
      {.name = "laplace",
       .steps = "laplace size=5",
       .npp = NPP_BORDERED(nppiFilterLaplaceBorder_8u16s_C1R_Ctx, u8, i16, NPP_MASK_SIZE_5_X_5)},
      {.name = "high_pass",
       .steps = "high_pass size=5 type=u8",
       .npp = NPP_BORDERED(nppiFilterHighPassBorder_8u_C1R_Ctx, u8, u8, NPP_MASK_SIZE_5_X_5)},
      // NPP negates the dx of Sobel and Prewitt.
      {.name = "gradient",
       .steps = "gradient kernel=scharr norm=l1",
       .npp = NPP_GRADIENT(nppiGradientVectorScharrBorder_8u16s_C1R_Ctx, u8, i16, nppiNormL1),
       .tolerance = f32_sums},
      {.name = "gradient_strongest",
       .steps = "gradient kernel=scharr strongest=true",
       .input = {.channels = 3},
       .npp = NPP_GRADIENT(nppiGradientVectorScharrBorder_8u16s_C3C1R_Ctx, u8, i16, nppiNormL2),
       .tolerance = 1},
      {.name = "gradient_magnitude",
       .steps = "gradient_magnitude norm=l1",
       .npp = NPP(return nppiGradientVectorSobelBorder_8u16s_C1R_Ctx(
           c.in(), c.step, c.size, {0, 0}, nullptr, 0, nullptr, 0, c.out<i16>(), c.out_step(), nullptr, 0, c.size,
           NPP_MASK_SIZE_3_X_3, nppiNormL1, NPP_BORDER_REPLICATE, c.cx))},
  };
}

#define NPP_BUFFERED(function, T, side)                                                                  \
  NPP(return function(c.in<T>(), c.step, c.size, {0, 0}, c.out<T>(), c.out_step(), c.size, {side, side}, \
                      {(side) / 2, (side) / 2}, NPP_BORDER_REPLICATE, c.scratch(), c.cx))

std::vector<Case> boxes() {
  const auto large = [](int side, auto npp) {
    return Case{
        .name = "box_" + std::to_string(side), .steps = "box size=" + std::to_string(side), .npp = npp, .tolerance = 1};
  };
  return {
      {.name = "box",
       .steps = "box size=5",
       .npp = NPP_BORDERED(nppiFilterLowPassBorder_8u_C1R_Ctx, u8, u8, NPP_MASK_SIZE_5_X_5),
       .tolerance = 1},
      large(15, NPP_BORDERED(nppiFilterBoxBorder_8u_C1R_Ctx, u8, u8, {15, 15}, {7, 7})),
      large(31, NPP_BUFFERED(nppiFilterBoxBorderAdvanced_8u_C1R_Ctx, u8, 31)),
      large(101, NPP_BUFFERED(nppiFilterBoxBorderAdvanced_8u_C1R_Ctx, u8, 101)),
      {.name = "box_31_rgb", .steps = "box size=31", .input = {.channels = 3}},
      {.name = "box_15_f32", .steps = "box size=15", .input = {Type::f32}},
      {.name = "box_101_f32",
       .steps = "box size=101",
       .input = {Type::f32},
       .npp = NPP_BUFFERED(nppiFilterBoxBorderAdvanced_32f_C1R_Ctx, f32, 101),
       .relative = f32_sums},
      {.name = "window_sum",
       .steps = "window_sum size=[5,1]",
       .npp = NPP_BORDERED(nppiSumWindowRowBorder_8u32f_C1R_Ctx, u8, f32, 5, 2)},
      {.name = "window_sum_column",
       .steps = "window_sum size=[1,31] anchor=[0,4]",
       .npp = NPP_BORDERED(nppiSumWindowColumnBorder_8u32f_C1R_Ctx, u8, f32, 31, 4)},
  };
}

#ifdef ONEPASS_WITH_NPP
/// NPP's deviation takes integral images, and leaves the edges out.
NppStatus deviation_from_integrals(const NppCall& c, int side) {
  const int step = 4 * (c.size.width + 1);
  check_npp(nppiSqrIntegral_8u32s64f_C1R_Ctx(c.in(), c.step, c.scratch<i32>(0), step, c.scratch<f64>(1), 2 * step,
                                             c.size, 0, 0, c.cx));
  return nppiRectStdDev_32s32f_C1R_Ctx(c.scratch<i32>(0), step, c.scratch<f64>(1), 2 * step,
                                       c.out<f32>() + side / 2 * (c.size.width + 1L), c.out_step(),
                                       {c.size.width - side + 1, c.size.height - side + 1}, {0, 0, side, side}, c.cx);
}
#endif

#define NPP_MEDIAN(function, T, side)                                                                    \
  NPP(return function(c.in<T>(), c.step, c.size, {0, 0}, c.out<T>(), c.out_step(), c.size, {side, side}, \
                      {(side) / 2, (side) / 2}, c.scratch(), NPP_BORDER_REPLICATE, c.cx))

std::vector<Case> adaptive() {
  return {
      {.name = "window_stddev",
       .steps = "window_stddev size=7",
       .npp = NPP(return deviation_from_integrals(c, 7)),
       .relative = f32_sums,
       .margin = 3},
      {.name = "wiener",
       .steps = "wiener size=5 noise=0.04",
       .input = {Type::f32},
       .npp = NPP_BORDERED(nppiFilterWienerBorder_32f_C1R_Ctx, f32, f32, {5, 5}, {2, 2}, std::array{0.04F}.data()),
       .npp_differs = "NPP sums only 17 of the 25 pixels"},
      {.name = "adaptive_threshold",
       .steps = "adaptive_threshold size=7 delta=2.5",
       .npp = NPP_BORDERED(nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx, u8, u8, {7, 7}, 2.5F, 255, 0)},
      {.name = "bilateral",
       .steps = "bilateral size=5 sigma_value=30 sigma_space=2",
       .npp = NPP_BORDERED(nppiFilterBilateralGaussBorder_8u_C1R_Ctx, u8, u8, 2, 1, 900, 4),
       .tolerance = 1},
      {.name = "bilateral_9_rgb",
       .steps = "bilateral size=9 sigma_value=30 sigma_space=2",
       .input = {.channels = 3},
       .npp = NPP_BORDERED(nppiFilterBilateralGaussBorder_8u_C3R_Ctx, u8, u8, 4, 1, 900, 4),
       .tolerance = 1},
      {.name = "median", .steps = "median size=3", .npp = NPP_MEDIAN(nppiFilterMedianBorder_8u_C1R_Ctx, u8, 3)},
      {.name = "median_7", .steps = "median size=7", .npp = NPP_MEDIAN(nppiFilterMedianBorder_8u_C1R_Ctx, u8, 7)},
      // NPP takes over 10 milliseconds a frame for these.
      {.name = "median_31", .steps = "median size=31"},
      {.name = "median_9_f32", .steps = "median size=9", .input = {Type::f32}},
  };
}

const std::array cases{Cases(linear), Cases(derivatives), Cases(boxes), Cases(adaptive)};

}  // namespace
}  // namespace onepass::bench
