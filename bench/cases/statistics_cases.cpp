#include "cases/case.hpp"

namespace onepass::bench {
namespace {

/// Sums in f64, in an order that depends on the device.
constexpr double reordered = 1e-12;
/// NPP rounds a result to f32, or adds in f32.
constexpr double in_f32 = 2e-6;

const Input real_signal{.type = Type::f32, .range = {{-1, 1}}, .form = Form::vector};
const Input complex_signal{.type = Type::f32, .channels = 2, .form = Form::vector, .complex = true};
const Input integer_signal{.type = Type::i32, .range = {{-1000, 1000}}, .form = Form::vector};

#ifdef ONEPASS_WITH_NPP
/// On a busy GPU, NPP can call noise constant, as if it read its sums through the default stream before ours had made
/// them.
NppStatus npp_quality_index(NppCall& c) {
  const auto call = [&](const NppStreamContext& context) {
    return nppiQualityIndex_8u32f_C1R_Ctx(c.in(), c.step, c.in("other"), c.step, c.size, c.out<f32>(), c.scratch(),
                                          context);
  };
  NppStatus status = call(c.cx);
  if (status != NPP_QUALITY_INDEX_ERROR) return status;
  NppStreamContext on_default = c.cx;
  on_default.hStream = nullptr;
  cudaDeviceSynchronize();
  status = call(on_default);
  cudaDeviceSynchronize();
  return status;
}
#endif

std::vector<Case> extremes() {
  return {
      {.name = "min_value",
       .steps = "min_value",
       .input = {Type::f32},
       .npp = NPP(return nppiMin_32f_C1R_Ctx(c.in<f32>(), c.step, c.size, c.scratch(), c.out<f32>(), c.cx))},
      {.name = "max_value",
       .steps = "max_value",
       .npp = NPP(return nppiMax_8u_C1R_Ctx(c.in(), c.step, c.size, c.scratch(), c.out(), c.cx))},
      {.name = "min_index",
       .steps = "min_index",
       .input = {Type::f32},
       .npp = NPP(return nppiMinIndx_32f_C1R_Ctx(c.in<f32>(), c.step, c.size, c.scratch(), c.out<f32>(), c.out<int>(1),
                                                 c.out<int>(2), c.cx)),
       .npp_types = {Type::f32, Type::i32, Type::i32}},
      {.name = "max_index_magnitude_signal",
       .steps = "max_index magnitude=true",
       .input = {.type = Type::i32, .range = {{-1e9, 1e9}}, .form = Form::vector},
       .npp = NPP(return nppsMaxAbsIndx_32s_Ctx(c.in<i32>(), c.length, c.out<i32>(), c.out<int>(1), c.scratch(), c.cx)),
       .npp_types = {Type::i32, Type::i32}},
      {.name = "min_max_index_signal",
       .steps = "min_max_index",
       .input = real_signal,
       .npp = NPP(return nppsMinMaxIndx_32f_Ctx(c.in<f32>(), c.length, c.out<f32>(), c.out<int>(1), c.out<f32>(3),
                                                c.out<int>(4), c.scratch(), c.cx)),
       .npp_types = {Type::f32, Type::i32, Type::i32, Type::f32, Type::i32}},
      {.name = "min_max_index_masked", .steps = "min_max_index mask=@mask"},
      {.name = "max_index_rows", .steps = "max_index along=rows", .input = {Type::f32}},
  };
}

std::vector<Case> moments() {
  return {
      {.name = "sum",
       .steps = "sum",
       .npp = NPP(return nppiSum_8u_C1R_Ctx(c.in(), c.step, c.size, c.scratch(), c.out<f64>(), c.cx)),
       .npp_types = {Type::f64}},
      {.name = "sum_f32",
       .steps = "sum",
       .input = {Type::f32},
       .npp = NPP(return nppiSum_32f_C1R_Ctx(c.in<f32>(), c.step, c.size, c.scratch(), c.out<f64>(), c.cx)),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "sum_f16", .steps = "sum", .input = {Type::f16}, .device_tolerance = reordered},
      {.name = "sum_complex_signal",
       .steps = "sum",
       .input = complex_signal,
       .npp = NPP(return nppsSum_32fc_Ctx(c.in<Npp32fc>(), c.length, c.out<Npp32fc>(), c.scratch(), c.cx)),
       .npp_types = {Type::f32},
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "sum_rows", .steps = "sum along=rows", .input = {Type::f32}},
      {.name = "sum_columns", .steps = "sum along=columns", .input = {Type::f32}},
      {.name = "sum_columns_u8", .steps = "sum along=columns"},
      {.name = "sum_log_signal",
       .steps = "sum_log",
       .input = {.type = Type::f32, .range = {{1, 100}}, .form = Form::vector},
       .npp = NPP(return nppsSumLn_32f64f_Ctx(c.in<f32>(), c.length, c.out<f64>(), c.scratch(), c.cx)),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "mean_masked",
       .steps = "mean mask=@mask",
       .npp = NPP(return nppiMean_8u_C1MR_Ctx(c.in(), c.step, c.in("mask"), c.step_of("mask"), c.size, c.scratch(),
                                              c.out<f64>(), c.cx)),
       .relative = reordered},
      {.name = "mean_stddev_f32",
       .steps = "mean_stddev",
       .input = {Type::f32},
       .npp = NPP(return nppiMean_StdDev_32f_C1R_Ctx(c.in<f32>(), c.step, c.size, c.scratch(), c.out<f64>(),
                                                     c.out<f64>(1), c.cx)),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "mean_stddev_masked_f32",
       .steps = "mean_stddev mask=@mask",
       .input = {Type::f32},
       .npp = NPP(return nppiMean_StdDev_32f_C1MR_Ctx(c.in<f32>(), c.step, c.in("mask"), c.step_of("mask"), c.size,
                                                      c.scratch(), c.out<f64>(), c.out<f64>(1), c.cx)),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "quality_index",
       .steps = "quality_index other=@other",
       .npp = NPP(return npp_quality_index(c)),
       .npp_types = {Type::f32},
       .tolerance = in_f32},
  };
}

#define NPP_OF_PAIR(function, In, Out) \
  NPP(return function(c.in<In>(), c.step, c.in<In>("other"), c.step, c.size, c.out<Out>(), c.scratch(), c.cx))
#define NPP_OF_SIGNALS(function, In, Out) \
  NPP(return function(c.in<In>(), c.in<In>("other"), c.length, c.out<Out>(), c.scratch(), c.cx))

std::vector<Case> norms() {
  return {
      {.name = "norm_f32",
       .steps = "norm",
       .input = {Type::f32},
       .npp = NPP(return nppiNorm_L2_32f_C1R_Ctx(c.in<f32>(), c.step, c.size, c.out<f64>(), c.scratch(), c.cx)),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "norm_inf_signal",
       .steps = "norm kind=inf",
       .input = real_signal,
       .npp = NPP(return nppsNorm_Inf_32f_Ctx(c.in<f32>(), c.length, c.out<f32>(), c.scratch(), c.cx)),
       .npp_types = {Type::f32}},
      {.name = "norm_l1_complex_signal",
       .steps = "norm kind=l1",
       .input = complex_signal,
       .npp = NPP(return nppsNorm_L1_32fc64f_Ctx(c.in<Npp32fc>(), c.length, c.out<f64>(), c.scratch(), c.cx)),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "norm_diff",
       .steps = "norm_diff other=@other kind=l1",
       .npp = NPP_OF_PAIR(nppiNormDiff_L1_8u_C1R_Ctx, u8, f64)},
      {.name = "norm_diff_relative_f32",
       .steps = "norm_diff other=@other relative=true",
       .input = {Type::f32},
       .npp = NPP_OF_PAIR(nppiNormRel_L2_32f_C1R_Ctx, f32, f64),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "dot",
       .steps = "dot other=@other",
       .npp = NPP_OF_PAIR(nppiDotProd_8u64f_C1R_Ctx, u8, f64),
       .npp_types = {Type::f64}},
      {.name = "dot_signal",
       .steps = "dot other=@other",
       .input = {.type = Type::f32, .form = Form::vector},
       .npp = NPP_OF_SIGNALS(nppsDotProd_32f64f_Ctx, f32, f64),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "dot_complex_signal",
       .steps = "dot other=@other",
       .input = complex_signal,
       .npp = NPP_OF_SIGNALS(nppsDotProd_32fc64fc_Ctx, Npp32fc, Npp64fc),
       .relative = in_f32,
       .device_tolerance = reordered},
  };
}

std::vector<Case> errors() {
  return {
      {.name = "mean_error",
       .steps = "mean_error other=@other",
       .npp = NPP_OF_PAIR(nppiAverageError_8u_C1R_Ctx, u8, f64),
       .relative = reordered},
      {.name = "mean_error_relative",
       .steps = "mean_error other=@other relative=true",
       .npp = NPP_OF_PAIR(nppiAverageRelativeError_8u_C1R_Ctx, u8, f64),
       .relative = in_f32,
       .device_tolerance = reordered},
      {.name = "max_error_relative_signal",
       .steps = "max_error other=@other relative=true",
       // NPP divides by the larger value, and not by the larger magnitude.
       .input = {.type = Type::f32, .form = Form::vector},
       .npp = NPP_OF_SIGNALS(nppsMaximumRelativeError_32f_Ctx, f32, f64),
       .relative = in_f32},
      {.name = "mse",
       .steps = "mse other=@other",
       .npp = NPP_OF_PAIR(nppiMSE_8u_C1R_Ctx, u8, f32),
       .npp_types = {Type::f32},
       .relative = in_f32},
      {.name = "psnr",
       .steps = "psnr other=@other",
       .npp = NPP_OF_PAIR(nppiPSNR_8u_C1R_Ctx, u8, f32),
       .npp_types = {Type::f32},
       .relative = in_f32},
      {.name = "ssim", .steps = "ssim other=@other", .device_tolerance = reordered},
      {.name = "shrunk_ssim",
       .steps = "shrunk_ssim other=@other",
       .npp = NPP_OF_PAIR(nppiSSIM_8u_C1R_Ctx, u8, f32),
       .npp_types = {Type::f32},
       .npp_differs = "it drops the sign of each covariance, so unrelated noise gives 0.15 or more",
       .device_tolerance = reordered},
      {.name = "ms_ssim",
       .steps = "pad right=128 bottom=128 border=mirror | ms_ssim other=@other",
       .operands = {{"other", {.made_by = "pad right=128 bottom=128 border=mirror"}}},
       .npp = NPP(return nppiWMSSSIM_8u_C1R_Ctx(c.in(), c.step, c.in("other"), c.step_of("other"), c.size, c.out<f32>(),
                                                c.scratch(), c.cx)),
       .npp_types = {Type::f32},
       .npp_differs = "as for shrunk_ssim",
       .device_tolerance = reordered},
  };
}

std::vector<Case> counts() {
  return {
      {.name = "count_in_range",
       .steps = "count_in_range low=50 high=180",
       .npp = NPP(return nppiCountInRange_8u_C1R_Ctx(c.in(), c.step, c.size, c.out<int>(), 50, 180, c.scratch(), c.cx)),
       .npp_types = {Type::i32}},
      {.name = "count_in_range_signal",
       .steps = "count_in_range low=-50 high=180",
       .input = integer_signal,
       // NPP leaves out both bounds.
       .npp = NPP(return nppsCountInRange_32s_Ctx(c.in<i32>(), c.length, c.out<int>(), -51, 181, c.scratch(), c.cx)),
       .npp_types = {Type::i32}},
      {.name = "zero_crossings_signal",
       .steps = "zero_crossings",
       .input = real_signal,
       .npp = NPP(return nppsZeroCrossing_32f_Ctx(c.in<f32>(), c.length, c.out<f32>(), nppZCR, c.scratch(), c.cx)),
       .npp_types = {Type::f32}},
      {.name = "histogram",
       .steps = "histogram bins=256 low=0 high=256",
       .npp = NPP(
           return nppiHistogramEven_8u_C1R_Ctx(c.in(), c.step, c.size, c.out<i32>(), 257, 0, 256, c.scratch(), c.cx)),
       .npp_types = {Type::i32}},
      {.name = "histogram_edges",
       .steps = "histogram_edges edges=[1,2,4,8,16,32,64,128,250]",
       .npp = NPP(return nppiHistogramRange_8u_C1R_Ctx(c.in(), c.step, c.size, c.out<i32>(),
                                                       c.upload<i32>({1, 2, 4, 8, 16, 32, 64, 128, 250}), 9,
                                                       c.scratch(), c.cx)),
       .npp_types = {Type::i32}},
      {.name = "histogram_edges_f32",
       .steps = "histogram_edges edges=[0,0.125,0.25,0.5,0.625,0.75,0.875]",
       .input = {Type::f32},
       .npp = NPP(return nppiHistogramRange_32f_C1R_Ctx(c.in<f32>(), c.step, c.size, c.out<i32>(),
                                                        c.upload<f32>({0, 0.125, 0.25, 0.5, 0.625, 0.75, 0.875}), 7,
                                                        c.scratch(), c.cx)),
       .npp_types = {Type::i32}},
      {.name = "radial_profile",
       .steps = "radial_profile rings=$h/2 center=[$w/2,$h/2]",
       .input = {Type::f32},
       .npp = NPP(return nppiCircularRadialProfile_32f_C1R_Ctx(
           c.in<f32>(), c.step, c.size, {static_cast<f32>(c.size.width >> 1), static_cast<f32>(c.size.height >> 1)},
           c.scratch<NppiProfileData>(), static_cast<u16>(c.size.height / 2), c.cx)),
       .npp_differs = "NPP interleaves the three results"},
      {.name = "auto_contrast", .steps = "auto_contrast", .input = {.channels = 3, .range = {{40, 200}}}},
      {.name = "equalize", .steps = "equalize", .input = {.range = {{40, 200}}}},
      {.name = "otsu", .steps = "otsu"},
  };
}

std::vector<Case> scans() {
  return {
      {.name = "running_sum_signal",
       .steps = "running_sum type=i32 wrap=true exclusive=true",
       .input = integer_signal,
       .npp = NPP(return nppsIntegral_32s_Ctx(c.in<i32>(), c.out<i32>(), c.length, c.scratch(), c.cx))},
      {.name = "running_sum_f32", .steps = "running_sum", .input = real_signal, .device_tolerance = reordered},
      {.name = "running_sum_rows", .steps = "running_sum", .input = {Type::f32}, .device_tolerance = reordered},
      {.name = "running_sum_columns",
       .steps = "running_sum along=columns",
       .input = {Type::f32},
       .device_tolerance = reordered},
      {.name = "integral",
       .steps = "integral type=i32 wrap=true",
       .npp = NPP(return nppiIntegral_8u32s_C1R_Ctx(c.in(), c.step, c.out<i32>(), c.out_step(), c.size, 0, c.cx))},
      {.name = "integral_squares",
       .steps = "integral_squares type=i32 squares_type=f64 wrap=true",
       .npp = NPP(return nppiSqrIntegral_8u32s64f_C1R_Ctx(c.in(), c.step, c.out<i32>(), c.out_step(), c.out<f64>(1),
                                                          c.out_step(1), c.size, 0, 0, c.cx))},
  };
}

const std::array lists{Cases(extremes), Cases(moments), Cases(norms), Cases(errors), Cases(counts), Cases(scans)};

}  // namespace
}  // namespace onepass::bench
