#include "plan/plan.hpp"

#include <algorithm>

#include "plan/lower.hpp"

namespace onepass::plan {
namespace {

void assign_slots(Plan& plan, const graph::Graph& graph) {
  constexpr int no_slot = -1;
  std::vector<const Kernel*> last_user(graph.size());
  for (const Kernel& kernel : plan.kernels) {
    for (const Buffer& buffer : kernel.buffers) last_user[buffer.node] = &kernel;
  }
  std::vector<bool> is_result(graph.size());
  for (const int result : graph.results()) is_result[result] = true;

  std::vector<int> slot_of(graph.size(), no_slot);
  std::vector<int> free_slots;
  for (const Kernel& kernel : plan.kernels) {
    for (const Buffer& buffer : kernel.buffers) {
      if (!buffer.written || is_result[buffer.node] || buffer.block_row != 0) continue;
      if (free_slots.empty()) free_slots.push_back(plan.slots++);
      slot_of[buffer.node] = free_slots.back();
      plan.temporaries.push_back({buffer.node, free_slots.back()});
      free_slots.pop_back();
    }
    for (const Buffer& buffer : kernel.buffers) {
      if (slot_of[buffer.node] != no_slot && last_user[buffer.node] == &kernel && buffer.block_row == 0)
        free_slots.push_back(slot_of[buffer.node]);
    }
  }
}

}  // namespace

Plan make_plan(const graph::Graph& graph, bool fuse) { return make_plan(graph, fuse, Recompute::cheap); }

Plan make_plan(const graph::Graph& graph, bool fuse, Recompute recompute) {
  const std::vector<Fused> fused = decide_fusion(graph, fuse, recompute);
  const Grouping grouping = group_nodes(graph, fused, fuse);
  Plan plan;
  for (int group = 0; group < std::ssize(grouping.groups); ++group) {
    Kernel kernel = lower(graph, fused, grouping, group);
    // A step such as `fill` takes only its input's shape.
    if (std::ranges::any_of(kernel.buffers, &Buffer::written)) plan.kernels.push_back(std::move(kernel));
  }
  assign_slots(plan, graph);
  return plan;
}

}  // namespace onepass::plan
