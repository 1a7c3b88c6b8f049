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
      {.name = "transpose_f32",
       .steps = "transpose",
       .input = {Type::f32},
       .npp = NPP(return nppiTranspose_32f_C1R_Ctx(c.in<f32>(), c.step, c.out<f32>(), c.out_step(), c.size, c.cx))},
  };
}

const Cases cases(list);

}  // namespace
}  // namespace onepass::bench
