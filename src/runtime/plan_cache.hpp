// Plans by graph structure, each with its kernels loaded for a device.
#pragma once

#include "device/queue.hpp"
#include "plan/plan.hpp"

namespace onepass::runtime {

struct LoadedPlan {
  std::shared_ptr<const plan::Plan> plan;
  std::vector<std::shared_ptr<device::Executable>> executables;
};

std::shared_ptr<const LoadedPlan> find_plan(const graph::Graph& graph, bool fuse, device::Queue& queue);

/// How often `find_plan` has had to make one.
i64 plans_made();

}  // namespace onepass::runtime
