// Turns a group of nodes into a kernel: its skeleton, and a program for each stage.
#pragma once

#include "plan/grouping.hpp"
#include "plan/plan.hpp"

namespace onepass::plan {

Kernel lower(const graph::Graph& graph, const std::vector<Fused>& fused, const Grouping& grouping, int group);

}  // namespace onepass::plan
