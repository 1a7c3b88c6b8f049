// A tolerance of 1 is NPP's truncation, where onepass rounds.
#include "cases/case.hpp"

namespace onepass::bench {
namespace {

const Input rgb{.channels = 3};

#ifdef ONEPASS_WITH_NPP
template <auto function>
constexpr auto whole_image = NPP(return function(c.in(), c.step, c.out(), c.out_step(), c.size, c.cx));
#define ON_WHOLE_IMAGE(function) whole_image<function>

constexpr Npp32f twist[3][4]{{0.9F, 0.2F, -0.1F, 3}, {0.1F, 0.7F, 0.1F, 0}, {-0.2F, 0.3F, 1.1F, -8}};

NppStatus trilinear(const NppCall& c) {
  // It takes its levels from the host, and a graph that replays it faults.
  return unless_capturing(c, [&] {
    static std::array<Npp8u, 16> edge{0, 17, 34, 51, 68, 85, 102, 119, 136, 153, 170, 187, 204, 221, 238, 255};
    return nppiLUT_Trilinear_8u_C4R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, c.in<u32>("cube"),
                                        std::array{edge.data(), edge.data(), edge.data()}.data(),
                                        std::array{16, 16, 16}.data(), c.cx);
  });
}
#else
#define ON_WHOLE_IMAGE(function) nullptr
#endif

std::vector<Case> spaces() {
  // Lab and Luv have a linear part near black, which NPP leaves out.
  constexpr double dark = 0.002;
  const auto to = [](const std::string& space, const std::function<void(NppCall&)>& npp, double outliers = 0) {
    // NPP makes Lab only from BGR, so the input passes through a step that gives it that order.
    const Input input{.channels = 3,
                      .made_by = space == "lab" ? "to_space space=hsv | from_space space=hsv order=bgr" : ""};
    return Case{.name = "to_space_" + space,
                .steps = "to_space space=" + space,
                .input = input,
                .npp = npp,
                .tolerance = 1,
                .outliers = outliers};
  };
  const auto from = [](const std::string& space, const std::function<void(NppCall&)>& npp, double outliers = 0) {
    return Case{.name = "from_space_" + space,
                .steps = "from_space space=" + space + (space == "lab" ? " order=bgr" : ""),
                .input = {.channels = 3, .made_by = "to_space space=" + space},
                .npp = npp,
                .tolerance = 1,
                .outliers = outliers};
  };
  return {to("xyz", ON_WHOLE_IMAGE(nppiRGBToXYZ_8u_C3R_Ctx)),
          from("xyz", ON_WHOLE_IMAGE(nppiXYZToRGB_8u_C3R_Ctx)),
          to("luv", ON_WHOLE_IMAGE(nppiRGBToLUV_8u_C3R_Ctx), dark),
          from("luv", ON_WHOLE_IMAGE(nppiLUVToRGB_8u_C3R_Ctx)),
          to("lab", ON_WHOLE_IMAGE(nppiBGRToLab_8u_C3R_Ctx), dark),
          from("lab", ON_WHOLE_IMAGE(nppiLabToBGR_8u_C3R_Ctx), dark),
          to("ycc", ON_WHOLE_IMAGE(nppiRGBToYCC_8u_C3R_Ctx)),
          from("ycc", ON_WHOLE_IMAGE(nppiYCCToRGB_8u_C3R_Ctx)),
          to("hls", ON_WHOLE_IMAGE(nppiRGBToHLS_8u_C3R_Ctx)),
          from("hls", ON_WHOLE_IMAGE(nppiHLSToRGB_8u_C3R_Ctx)),
          to("hsv", ON_WHOLE_IMAGE(nppiRGBToHSV_8u_C3R_Ctx)),
          from("hsv", ON_WHOLE_IMAGE(nppiHSVToRGB_8u_C3R_Ctx))};
}

std::vector<Case> mixes() {
  return {
      {.name = "gray",
       .steps = "gray",
       .input = rgb,
       .npp = ON_WHOLE_IMAGE(nppiRGBToGray_8u_C3C1R_Ctx),
       .tolerance = 1},
      {.name = "gray_weights",
       .steps = "gray weights=[0.25,0.5,0.125,0.125]",
       .input = {.channels = 4},
       .npp = NPP(return nppiColorToGray_8u_C4C1R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size,
                                                      std::array{0.25F, 0.5F, 0.125F, 0.125F}.data(), c.cx)),
       .tolerance = 1},
      {.name = "gradient_to_gray",
       .steps = "gradient_to_gray norm=l2",
       .input = rgb,
       .npp = NPP(return nppiGradientColorToGray_8u_C3C1R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, nppiNormL2,
                                                              c.cx)),
       .tolerance = 1},
      {.name = "color_twist",
       .steps = "color_twist matrix=[[0.9,0.2,-0.1,3],[0.1,0.7,0.1,0],[-0.2,0.3,1.1,-8]]",
       .input = rgb,
       .npp = NPP(return nppiColorTwist32f_8u_C3R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, twist, c.cx)),
       .tolerance = 1},
      {.name = "gamma",
       .steps = "gamma curve=bt709",
       .input = rgb,
       .npp = ON_WHOLE_IMAGE(nppiGammaFwd_8u_C3R_Ctx),
       .tolerance = 1},
      {.name = "demosaic",
       .steps = "demosaic pattern=grbg",
       .npp = NPP(return nppiCFAToRGB_8u_C1C3R_Ctx(c.in(), c.step, c.size, npp_rect(c.size), c.out(), c.out_step(),
                                                   NPPI_BAYER_GRBG, NPPI_INTER_UNDEFINED, c.cx)),
       .tolerance = 1},
  };
}

std::vector<Case> tables() {
  const std::string points = " levels=[0,40,50,120,200,256] values=[30,200,90,100,250,20]";
#define WITH_POINTS(function, T, Entry)                                                                             \
  NPP(return function(c.in<T>(), c.step, c.out<T>(), c.out_step(), c.size,                                          \
                      c.upload<Entry>({30, 200, 90, 100, 250, 20}), c.upload<Entry>({0, 40, 50, 120, 200, 256}), 6, \
                      c.cx))
  return {
      {.name = "lut", .steps = "lut" + points, .npp = WITH_POINTS(nppiLUT_8u_C1R_Ctx, u8, i32)},
      {.name = "lut_linear_f32",
       .steps = "lut interpolation=linear" + points,
       .input = {Type::f32, 1, {{-10, 270}}},
       .npp = WITH_POINTS(nppiLUT_Linear_32f_C1R_Ctx, f32, f32),
       .tolerance = 1e-4},
      {.name = "lut_cubic",
       .steps = "lut interpolation=cubic" + points,
       .npp = WITH_POINTS(nppiLUT_Cubic_8u_C1R_Ctx, u8, i32),
       .npp_differs = "NPP's cubic between two levels does not pass through the levels around them"},
      {.name = "lut_3d",
       .steps = "lut_3d cube=@cube",
       .input = {.channels = 4},
       .operands = {{"cube", {.channels = 4, .size = Size{16, 256}}}},
       .npp = NPP(return trilinear(c)),
       .tolerance = 1},
      {.name = "palette",
       .steps = "palette table=@table bits=7",
       .operands = {{"table", {.channels = 4, .size = Size{128, 1}}}},
       .npp = NPP(return nppiLUTPalette_8u32u_C1R_Ctx(c.in(), c.step, c.out<u32>(), c.out_step(), c.size,
                                                      c.in<u32>("table"), 7, c.cx))},
  };
}

const std::array cases{Cases(spaces), Cases(mixes), Cases(tables)};

}  // namespace
}  // namespace onepass::bench
