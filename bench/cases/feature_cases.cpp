#include "cases/case.hpp"
#include "cases/region_patterns.hpp"

namespace onepass::bench {
namespace {

constexpr int hog_windows = 128;

double hog_corner(i64 axis, i64 window, int /*channel*/, Size /*size*/) {
  const i64 step = axis == 0 ? window % 16 : window / 16;
  return static_cast<double>(8 * step);
}

#ifdef ONEPASS_WITH_NPP
NppStatus npp_hog(NppCall& c) {
  // NPP may read them after it returns.
  static const auto corners = [] {
    std::array<NppiPoint, hog_windows> all{};
    for (int k = 0; k < hog_windows; ++k)
      all[k] = {static_cast<int>(hog_corner(0, k, 0, {})), static_cast<int>(hog_corner(1, k, 0, {}))};
    return all;
  }();
  return nppiHistogramOfGradientsBorder_8u32f_C1R_Ctx(c.in(), c.step, c.size, {0, 0}, corners.data(), hog_windows,
                                                      c.out<f32>(), c.size, {8, 16, 9, {64, 128}}, c.scratch(),
                                                      NPP_BORDER_REPLICATE, c.cx);
}

template <class T = Npp8u, class Function, class... Scratch>
NppStatus npp_match(NppCall& c, Function function, Scratch... scratch) {
  return function(c.in<T>(), c.step, c.size, c.in<T>("part"), c.step_of("part"), c.size_of("part"), c.out<f32>(),
                  c.out_step(), scratch..., c.cx);
}
#endif

std::vector<Case> features() {
  // NPP keeps weak ridges that touch no strong one, and breaks ties in another way.
  constexpr double weak_ridges = 0.002;
  return {
      {.name = "canny",
       .steps = "canny low=50 high=100",
       .input = {.pattern = photo},
       .npp = NPP(return nppiFilterCannyBorder_8u_C1R_Ctx(c.in(), c.step, c.size, {0, 0}, c.out(), c.out_step(), c.size,
                                                          NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 50, 100, nppiNormL2,
                                                          NPP_BORDER_REPLICATE, c.scratch(), c.cx)),
       .outliers = weak_ridges},
      {.name = "canny_rgb",
       .steps = "canny low=50 high=100",
       .input = {.channels = 3, .pattern = photo},
       .npp = NPP(return nppiFilterCannyBorder_8u_C3C1R_Ctx(c.in(), c.step, c.size, {0, 0}, c.out(), c.out_step(),
                                                            c.size, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3, 50, 100,
                                                            nppiNormL2, NPP_BORDER_REPLICATE, c.scratch(), c.cx)),
       .outliers = weak_ridges},
      {.name = "canny_spiral", .steps = "canny low=50 high=100", .input = {.pattern = faint_spiral}},
      // NPP adds over its window, so its response is 5^4 times that of the means.
      {.name = "harris",
       .steps = "harris window=5 scale=6.25e-6",
       .input = {.pattern = photo},
       .npp = NPP(return nppiFilterHarrisCornersBorder_8u32f_C1R_Ctx(
           c.in(), c.step, c.size, {0, 0}, c.out<f32>(), c.out_step(), c.size, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3,
           NPP_MASK_SIZE_5_X_5, 0.04F, 1e-8F, NPP_BORDER_REPLICATE, c.scratch(), c.cx)),
       .tolerance = 2e-3},
      {.name = "hough_lines",
       .steps = "hough_lines threshold=$h/4 capacity=1024",
       .input = {.pattern = photo, .made_by = "canny low=150 high=250"},
       .npp = NPP(return nppiFilterHoughLine_8u32f_C1R_Ctx(c.in(), c.step, c.size, {1, 1}, c.size.height / 4,
                                                           c.out<NppPointPolar>(2), 1024, c.out<int>(), c.scratch(),
                                                           c.cx)),
       .npp_differs = "it measures rho from the centre, and its lines come in any order"},
      {.name = "hog",
       .steps = "hog window=[64,128] at=@corners",
       .input = {.pattern = photo},
       .operands = {{"corners", {.type = Type::i32, .size = Size{2, hog_windows}, .pattern = hog_corner}}},
       .npp = NPP(return npp_hog(c)),
       .npp_differs = "it orders and scales its values in another way"},
  };
}

std::map<std::string, Input> part(i64 width, i64 height, Type type = Type::u8) {
  return {{"part", {.type = type, .size = Size{width, height}}}};
}

std::vector<Case> matches() {
  // NPP adds in f32.
  constexpr double rounding = 1e-4;
  return {
      {.name = "match_template",
       .steps = "match_template template=@part",
       .operands = part(16, 16),
       .npp = NPP(return npp_match(c, nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx, c.scratch())),
       .tolerance = rounding},
      {.name = "match_template_32",
       .steps = "match_template template=@part measure=correlation mode=full",
       .operands = part(32, 32),
       .npp = NPP(return npp_match(c, nppiCrossCorrFull_Norm_8u32f_C1R_Ctx)),
       .tolerance = rounding},
      {.name = "match_template_128",
       .steps = "match_template template=@part mode=same",
       .operands = part(128, 128),
       .npp = NPP(return npp_match(c, nppiCrossCorrSame_NormLevelAdvanced_8u32f_C1R_Ctx, c.scratch(), c.scratch(1))),
       .tolerance = rounding},
      {.name = "match_template_difference",
       .steps = "match_template template=@part measure=squared_difference mode=same",
       .operands = part(8, 7),
       .npp = NPP(return npp_match(c, nppiSqrDistanceSame_Norm_8u32f_C1R_Ctx)),
       .tolerance = rounding},
      {.name = "match_template_f32",
       .steps = "match_template template=@part measure=correlation normalize=false",
       .input = {Type::f32},
       .operands = part(15, 15, Type::f32),
       .npp = NPP(return npp_match<f32>(c, nppiCrossCorrValid_32f_C1R_Ctx)),
       .relative = rounding},
  };
}

const Cases feature_cases(features);
const Cases match_cases(matches);

}  // namespace
}  // namespace onepass::bench
