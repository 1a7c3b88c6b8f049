#include "cases/case.hpp"

namespace onepass::bench {
namespace {

std::vector<Case> list() {
  return {
      {.name = "crop",
       .steps = "crop x=5 y=3 width=$w/2 height=$h/2",
       .input = {.channels = 3},
       .npp = NPP(
           return nppiCopy_8u_C3R_Ctx(c.in() + 3L * c.step + 15, c.step, c.out(), c.out_step(), c.out_size(), c.cx))},
      {.name = "pad",
       .steps = "pad left=7 top=5 right=9 bottom=3 border=wrap",
       .input = {.channels = 4},
       .npp = NPP(return nppiCopyWrapBorder_8u_C4R_Ctx(c.in(), c.step, c.size, c.out(), c.out_step(), c.out_size(), 5,
                                                       7, c.cx))},
      {.name = "flip",
       .steps = "flip direction=both",
       .input = {.channels = 3},
       .npp = NPP(return nppiMirror_8u_C3R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, NPP_BOTH_AXIS, c.cx))},
      {.name = "copy_subpixel",
       .steps = "copy_subpixel x=0.3 y=0.6",
       .input = {.channels = 3},
       .npp = NPP(return nppiCopySubpix_8u_C3R_Ctx(c.in(), c.step, c.out(), c.out_step(), c.size, 0.3F, 0.6F, c.cx)),
       .tolerance = 1},
      {.name = "transpose_f32",
       .steps = "transpose",
       .input = {Type::f32},
       .npp = NPP(return nppiTranspose_32f_C1R_Ctx(c.in<f32>(), c.step, c.out<f32>(), c.out_step(), c.size, c.cx))},
  };
}

const Cases cases(list);

}  // namespace
}  // namespace onepass::bench
