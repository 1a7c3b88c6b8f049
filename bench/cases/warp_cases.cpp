// Resizes, warps and pyramids. A tolerance of 1 is rounding. The warps stay inside the source, where NPP writes.
#include "cases/case.hpp"

namespace onepass::bench {
namespace {

const Input rgb{.channels = 3};

#define WARP(function, ...)                                                                                    \
  NPP(return function(c.in(), c.size, c.step, npp_rect(c.size), c.out(), c.out_step(), npp_rect(c.out_size()), \
                      __VA_ARGS__, c.cx))
#define PYRAMID(function)                                                                        \
  NPP(return function(c.in(), c.step, c.size, {0, 0}, c.out(), c.out_step(), c.out_size(), 2, 5, \
                      c.upload<f32>({0.0625, 0.25, 0.375, 0.25, 0.0625}), NPP_BORDER_MIRROR, c.cx))

#ifdef ONEPASS_WITH_NPP
constexpr double affine[2][3]{{0.875, 0.0625, 3}, {0.03125, 0.875, 2}};
constexpr double perspective[3][3]{{0.875, 0.0625, 3}, {0.03125, 0.875, 2}, {1e-5, 2e-5, 1}};

NppStatus warp_quad(const NppCall& c) {
  const double right = c.size.width - 1;
  const double bottom = c.size.height - 1;
  const double from[4][2]{
      {4, 9}, {c.size.width * 0.75, 3}, {c.size.width * 0.875, c.size.height * 0.875}, {11, c.size.height * 0.75}};
  const double to[4][2]{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}};
  return nppiWarpPerspectiveQuad_8u_C3R_Ctx(c.in(), c.size, c.step, npp_rect(c.size), from, c.out(), c.out_step(),
                                            npp_rect(c.size), to, NPPI_INTER_LINEAR, c.cx);
}
#endif

std::vector<Case> resizes() {
  return {
      {.name = "resize",
       .steps = "resize width=$w*3/4 height=$h*3/4 align=npp",
       .input = rgb,
       .npp = NPP(return nppiResize_8u_C3R_Ctx(c.in(), c.step, c.size, npp_rect(c.size), c.out(), c.out_step(),
                                               c.out_size(), npp_rect(c.out_size()), NPPI_INTER_LINEAR, c.cx)),
       .tolerance = 1},
      {.name = "resize_by",
       .steps = "resize_by factor=[0.7,0.9] shift=-0.25 interpolation=lagrange",
       .input = rgb,
       .npp = WARP(nppiResizeSqrPixel_8u_C3R_Ctx, 0.7, 0.9, -0.25, -0.25, NPPI_INTER_CUBIC),
       .tolerance = 1},
      {.name = "resize_by_antialias",
       .steps = "resize_by factor=[0.625,0.5] interpolation=lanczos antialias=true",
       .npp = WARP(nppiResizeSqrPixel_8u_C1R_Advanced_Ctx, 0.625, 0.5, c.scratch(), NPPI_INTER_LANCZOS3_ADVANCED),
       .tolerance = 1,
       .margin = 3},
      {.name = "letterbox", .steps = "letterbox width=$w/2 height=$w/2", .input = rgb},
      {.name = "crop_resize",
       .steps = "crop_resize boxes=@boxes width=$w/4 height=$h/4",
       .input = rgb,
       .operands = {{"boxes",
                     {.type = Type::f32,
                      .size = Size{4, 8},
                      .pattern = [](i64 x, i64 y, int, Size) { return 5.5 * static_cast<double>(x + y); }}}},
       .single = true},
      {.name = "pyramid_down",
       .steps = "pyramid_down",
       .input = rgb,
       .npp = PYRAMID(nppiFilterGaussPyramidLayerDownBorder_8u_C3R_Ctx),
       .tolerance = 1},
      {.name = "pyramid_up",
       .steps = "pyramid_up",
       .npp = PYRAMID(nppiFilterGaussPyramidLayerUpBorder_8u_C1R_Ctx),
       .npp_differs = "NPP repeats each pixel and barely blends it with the next"},
  };
}

std::vector<Case> warps() {
  const auto map = [](double (*pattern)(i64, i64, int, Size)) { return Input{.type = Type::f32, .pattern = pattern}; };
  return {
      {.name = "warp_affine",
       .steps = "warp_affine matrix=[[0.875,0.0625,3],[0.03125,0.875,2]] inverse=true",
       .input = rgb,
       .npp = WARP(nppiWarpAffineBack_8u_C3R_Ctx, affine, NPPI_INTER_LINEAR),
       .tolerance = 1},
      {.name = "warp_affine_on_device",
       .steps = "warp_affine matrix=@matrix",
       .input = rgb,
       .operands = {{"matrix",
                     {.type = Type::f32,
                      .size = Size{3, 2},
                      .pattern = [](i64 x, i64 y, int, Size) { return x == y ? 1.125 : -0.0625; }}}}},
      {.name = "warp_perspective",
       .steps = "warp_perspective matrix=[[0.875,0.0625,3],[0.03125,0.875,2],[1e-5,2e-5,1]] inverse=true",
       .input = rgb,
       .npp = WARP(nppiWarpPerspectiveBack_8u_C3R_Ctx, perspective, NPPI_INTER_LINEAR),
       .tolerance = 1},
      {.name = "warp_quad",
       .steps = "warp_quad from=[[4,9],[$w*3/4,3],[$w*7/8,$h*7/8],[11,$h*3/4]]",
       .input = rgb,
       .npp = NPP(return warp_quad(c)),
       .tolerance = 1,
       .margin = 1},
      {.name = "rotate",
       .steps = "rotate angle=3 center=0 shift=[-20,-4] width=$w*3/4 height=$h*3/4",
       .input = rgb,
       .npp = WARP(nppiRotate_8u_C3R_Ctx, 3, -20, -4, NPPI_INTER_LINEAR),
       .tolerance = 1},
      {.name = "remap_catmull_rom",
       .steps = "remap x=@x y=@y interpolation=catmull_rom",
       .operands = {{"x", map([](i64 x, i64 y, int, Size) {
                       return 2 + 0.87 * static_cast<double>(x) + 0.05 * static_cast<double>(y);
                     })},
                    {"y", map([](i64 x, i64 y, int, Size) {
                       return 2 + 0.03 * static_cast<double>(x) + 0.87 * static_cast<double>(y);
                     })}},
       .npp = NPP(return nppiRemap_8u_C1R_Ctx(c.in(), c.size, c.step, npp_rect(c.size), c.in<f32>("x"), c.step_of("x"),
                                              c.in<f32>("y"), c.step_of("y"), c.out(), c.out_step(), c.size,
                                              NPPI_INTER_CUBIC2P_CATMULLROM, c.cx)),
       .tolerance = 1},
  };
}

const std::array cases{Cases(resizes), Cases(warps)};

}  // namespace
}  // namespace onepass::bench
