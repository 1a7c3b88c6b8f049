#include "cases/case.hpp"

namespace onepass::bench {
namespace {

std::vector<Case> list() {
  const Input real{Type::f32};
  const Input row{.type = Type::f32, .form = Form::vector, .size = Size{512, 1}};
  return {
      {.name = "broadcast", .steps = "broadcast rows=$h columns=512", .input = row, .single = true},
      {.name = "outer", .steps = "outer by=@other", .input = row, .single = true},
      {.name = "matmul",
       .steps = "matmul by=@other",
       .input = real,
       .operands = {{"other", {.type = Type::f32, .made_by = "transpose"}}},
       .device_tolerance = 1e-6},
      {.name = "correlate", .steps = "correlate kernel=[[1,2,-1],[0.5,3,1],[2,-2,0.25]] step=2", .input = real},
  };
}

const Cases cases(list);

}  // namespace
}  // namespace onepass::bench
