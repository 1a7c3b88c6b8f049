// NPP truncates where onepass rounds, and its matrices have three digits. For chroma it truncates before the mean too.
#include <algorithm>

#include "cases/case.hpp"

namespace onepass::bench {
namespace {

#ifdef ONEPASS_WITH_NPP
/// The planes of a contiguous frame, whose chroma rows have `chroma_step` bytes.
struct Planes {
  std::array<Npp8u*, 3> data;
  std::array<int, 3> steps;

  Planes(Npp8u* first, NppiSize size, int chroma_step, int chroma_rows)
      : data{first, first + i64{size.width} * size.height,
             first + i64{size.width} * size.height + i64{chroma_step} * chroma_rows},
        steps{size.width, chroma_step, chroma_step} {}
};

NppiSize luma_size(const NppCall& c) { return {c.size.width, c.size.height / 3 * 2}; }
Planes i420_at(Npp8u* first, NppiSize size) { return {first, size, size.width / 2, size.height / 2}; }
Planes nv12_in(const NppCall& c) { return {c.in(), luma_size(c), c.step, 0}; }
std::array<Npp8u*, 3> parts_of(const NppCall& c) { return {c.out(0), c.out(1), c.out(2)}; }
std::array<int, 3> steps_of(const NppCall& c) { return {c.out_step(0), c.out_step(1), c.out_step(2)}; }

template <class T>
std::array<T*, 4> four_planes(T* first, NppiSize size) {
  const i64 area = i64{size.width} * size.height;
  return {first, first + area, first + 2 * area, first + 3 * area};
}

constexpr Npp32f own_matrix[3][4]{{0.3F, 0.5F, 0.1F, 5}, {-0.15F, -0.3F, 0.45F, 128}, {0.4F, -0.35F, -0.05F, 120}};
#endif

const Input rgb{.channels = 3};

Input frame(const std::string& format) { return {.channels = 3, .made_by = "convert_yuv from=yuv444 to=" + format}; }

std::vector<Case> decoding() {
  return {
      {.name = "from_nv12",
       .steps = "from_nv12 matrix=bt709 range=analog",
       .input = frame("nv12"),
       .npp = NPP(return nppiNV12ToRGB_709HDTV_8u_P2C3R_Ctx(nv12_in(c).data.data(), c.step, c.out(), c.out_step(),
                                                            luma_size(c), c.cx)),
       .tolerance = 1},
      {.name = "from_yuv_i420",
       .steps = "from_yuv format=i420 matrix=bt601 range=full",
       .input = frame("i420"),
       .npp = NPP(Planes p = i420_at(c.in(), luma_size(c)); return nppiYCbCr420ToRGB_JPEG_8u_P3C3R_Ctx(
                      p.data.data(), p.steps.data(), c.out(), c.out_step(), luma_size(c), c.cx)),
       .tolerance = 1},
      {.name = "from_yuv_uyvy",
       .steps = "from_yuv format=uyvy matrix=bt709 range=studio layout=bgra",
       .input = {.channels = 2},
       .npp =
           NPP(return nppiCbYCr422ToBGR_709HDTV_8u_C2C4R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, 255, c.cx)),
       .tolerance = 1},
      {.name = "from_yuv_yuv444",
       .steps = "from_yuv format=yuv444 matrix=bt601 range=limited",
       .input = rgb,
       .npp = NPP(return nppiYCbCrToRGB_8u_C3R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, c.cx)),
       .tolerance = 1},
      {.name = "from_yuv_p010", .steps = "from_yuv format=p010 matrix=bt2020 range=limited", .input = frame("p010")},
      {.name = "from_yuv_v210",
       .steps = "from_yuv format=v210 width=$w matrix=bt709 range=limited",
       .input = frame("v210")},
      {.name = "from_cmyk",
       .steps = "from_cmyk",
       .input = {.channels = 4, .planar = true},
       .npp = NPP(return nppiCMYKOrYCCKToRGB_JPEG_8u_P4C3R_Ctx(four_planes(c.in<const Npp8u>(), c.size).data(), c.step,
                                                               c.out(), c.out_step(), c.size, c.cx)),
       .tolerance = 1},
      {.name = "ycck_to_cmyk",
       .steps = "ycck_to_cmyk",
       .input = {.channels = 4, .planar = true},
       .npp = NPP(return nppiYCCKToCMYK_JPEG_601_8u_P4R_Ctx(four_planes(c.in<const Npp8u>(), c.size).data(), c.step,
                                                            four_planes(c.out(), c.size).data(), c.out_step(), c.size,
                                                            c.cx)),
       .tolerance = 1},
  };
}

std::vector<Case> encoding() {
  const std::string own_colours =
      " matrix=custom coefficients=[[0.3,0.5,0.1,5],[-0.15,-0.3,0.45,128],[0.4,-0.35,-0.05,120]]";
  return {
      {.name = "to_yuv_i420",
       .steps = "to_yuv format=i420 matrix=bt601 range=limited planes=true",
       .input = rgb,
       .npp = NPP(
           return nppiRGBToYCbCr420_8u_C3P3R_Ctx(c.in(), c.step, parts_of(c).data(), steps_of(c).data(), c.size, c.cx)),
       .tolerance = 2},
      {.name = "to_yuv_nv12",
       .steps = "to_yuv format=nv12 planes=true" + own_colours,
       .input = rgb,
       .npp = NPP(return nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(c.in(), c.step, std::array{c.out(0), c.out(1)}.data(),
                                                                  std::array{c.out_step(0), c.out_step(1)}.data(),
                                                                  c.size, own_matrix, c.cx)),
       .tolerance = 1},
      {.name = "to_yuv_nv12_contiguous",
       .steps = "to_yuv format=nv12" + own_colours,
       .input = rgb,
       .npp = NPP(Planes p(c.out(), c.size, c.out_step(), 0); return nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(
                      c.in(), c.step, p.data.data(), p.steps.data(), c.size, own_matrix, c.cx)),
       .tolerance = 1},
      {.name = "to_yuv_yuyv",
       .steps = "to_yuv format=yuyv matrix=bt601 range=limited",
       .input = rgb,
       .npp = NPP(return nppiRGBToYCbCr422_8u_C3C2R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, c.cx)),
       .tolerance = 2},
      {.name = "to_yuv_yuv444",
       .steps = "to_yuv format=yuv444 matrix=bt601 range=analog",
       .input = rgb,
       .npp = NPP(return nppiRGBToYUV_8u_C3R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, c.cx)),
       .tolerance = 1},
      {.name = "to_yuv_uyvp", .steps = "to_yuv format=uyvp matrix=bt709 range=limited", .input = rgb},
      {.name = "convert_yuv_nv12_i420",
       .steps = "convert_yuv from=nv12 to=i420 planes=true",
       .input = frame("nv12"),
       .npp = NPP(return nppiNV12ToYUV420_8u_P2P3R_Ctx(nv12_in(c).data.data(), c.step, parts_of(c).data(),
                                                       steps_of(c).data(), luma_size(c), c.cx))},
      {.name = "convert_yuv_yuyv_uyvy",
       .steps = "convert_yuv from=yuyv to=uyvy",
       .input = {.channels = 2},
       .npp = NPP(return nppiYCbCr422ToCbYCr422_8u_C2R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, c.cx))},
      {.name = "convert_yuv_yuyv_nv12",
       .steps = "convert_yuv from=yuyv to=nv12 planes=true",
       .input = {.channels = 2},
       .npp = NPP(return nppiYCbCr422ToYCbCr420_8u_C2P2R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.out(1),
                                                             c.out_step(1), c.size, c.cx)),
       .npp_differs = "NPP drops every other row of chroma, and onepass takes the mean"},
  };
}

std::vector<Case> list() {
  std::vector<Case> all = decoding();
  std::ranges::move(encoding(), std::back_inserter(all));
  for (Case& each : all) each.even_sizes = true;
  return all;
}

const Cases cases(list);

}  // namespace
}  // namespace onepass::bench
