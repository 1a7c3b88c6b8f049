#include <algorithm>
#include <set>
#include <utility>

#include "base/shape.hpp"
#include "ir/direct.hpp"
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

void walk_along_memory(const Kernel& kernel, device::Bindings& bindings) {
  // A position found, and the order of a float sum, must not depend on the layout.
  const auto depends_on_order = [](const ir::Accumulator& each) { return each.op != Op::sum || is_real(each.type); };
  if (!kernel.ignores_rows || std::ranges::any_of(kernel.accumulators, depends_on_order)) return;
  std::vector<int> walked;
  walked.reserve(kernel.buffers.size());
  for (const Store& store : kernel.stores) walked.push_back(store.buffer);
  const auto crosswise = [&](int buffer) {
    const Strides& strides = bindings.buffers[buffer].strides;
    return strides.gap != 0 && strides.row == pixel_step(kernel.buffers[buffer].format);
  };
  const ir::Program& program = kernel.stages[0].program;
  std::vector<bool> also_indexed(kernel.buffers.size());
  for (const ir::Program* each : {&program, &kernel.tables, &kernel.finish}) {
    for (Id id = 0; id < each->size(); ++id) {
      if ((*each)[id].op != Op::load) continue;
      if (each == &program && is_direct(program, id)) {
        walked.push_back(program[id].imm[0]);
      } else {
        also_indexed[(*each)[id].imm[0]] = true;
      }
    }
  }
  if (walked.empty() ||
      !std::ranges::all_of(walked, [&](int buffer) { return crosswise(buffer) && !also_indexed[buffer]; }))
    return;
  for (const int buffer : std::set(walked.begin(), walked.end())) {
    auto& [data, strides, size, items] = bindings.buffers[buffer];
    strides.row += std::exchange(strides.gap, 0);
    std::swap(size.width, size.height);
  }
  std::swap(bindings.size.width, bindings.size.height);
}

bool walks_one_row(const Kernel& kernel, const device::Bindings& bindings) {
  // Whether rows can be joined depends on what was fused, and the order of a float sum must not.
  const bool maps = kernel.skeleton == Skeleton::map || kernel.skeleton == Skeleton::loop;
  if (kernel.sums_floats() || bindings.size.height == 1) return maps && bindings.size.height == 1;
  for (std::size_t k = 0; k < kernel.buffers.size(); ++k) {
    const auto& [data, strides, size, items] = bindings.buffers[k];
    if (size.height > 1 && strides.row != bindings.size.width * (pixel_step(kernel.buffers[k].format) + strides.gap))
      return false;
  }
  return kernel.ignores_rows;
}

}  // namespace onepass::plan
