#include <algorithm>

#include "base/shape.hpp"
#include "ir/runs.hpp"
#include "plan/plan.hpp"

namespace onepass::plan {
using ir::Id;
using ir::Op;

bool Kernel::sums_floats() const {
  return std::ranges::any_of(accumulators, [](const auto& each) { return each.op == Op::sum && is_real(each.type); });
}

bool Kernel::reads_only_in_place(int buffer) const {
  const auto reads_elsewhere = [&](const ir::Program& program, bool loops_own_pixels) {
    for (Id id = 0; id < program.size(); ++id) {
      if (program[id].op == Op::load && program[id].imm[0] == buffer && !(loops_own_pixels && is_direct(program, id))) {
        return true;
      }
    }
    return false;
  };
  return skeleton == Skeleton::map && !reads_elsewhere(stages[0].program, true) && !reads_elsewhere(tables, false) &&
         !reads_elsewhere(finish, false);
}

bool walks_one_row(const Kernel& kernel, const device::Bindings& bindings) {
  // Whether rows can be joined depends on what was fused, and the order of a float sum must not.
  if (kernel.sums_floats()) return bindings.size.height == 1;
  for (std::size_t k = 0; k < kernel.buffers.size(); ++k) {
    const auto& [data, strides, size, items] = bindings.buffers[k];
    if (size.height > 1 && strides.row != bindings.size.width * (pixel_step(kernel.buffers[k].format) + strides.gap))
      return false;
  }
  return kernel.ignores_rows;
}

}  // namespace onepass::plan
