#include <fmt/core.h>

#include "plan/plan.hpp"

namespace onepass::plan {

std::string describe(const Plan& plan, const graph::Graph& graph) {
  constexpr std::array skeletons{"map", "window", "resample", "loop", "opaque"};
  std::vector<std::string> names(graph.size());
  int inputs = 0;
  for (int node = 0; node < graph.size(); ++node) {
    if (graph[node].array) names[node] = fmt::format("input {}", ++inputs);
  }
  for (std::size_t k = 0; k < plan.temporaries.size(); ++k) {
    names[plan.temporaries[k].node] = fmt::format("temporary {}", k + 1);
  }
  for (std::size_t k = 0; k < graph.results().size(); ++k) names[graph.results()[k]] = fmt::format("result {}", k + 1);

  std::string text = fmt::format("{} kernel{}\n", plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s");
  for (std::size_t k = 0; k < plan.kernels.size(); ++k) {
    const Kernel& kernel = plan.kernels[k];
    text +=
        fmt::format("kernel {} ({}{}{}): {}\n", k + 1, skeletons.at(static_cast<std::size_t>(kernel.skeleton)),
                    kernel.accumulators.empty() ? "" : ", reduce", kernel.histogram ? ", histogram" : "", kernel.steps);
    for (const Buffer& buffer : kernel.buffers) {
      if (graph[buffer.node].table || buffer.block_row != 0) continue;
      text += fmt::format("  {} {}: {}\n", buffer.written ? "writes" : "reads ", names[buffer.node],
                          to_string(graph[buffer.node].shape));
    }
  }
  return text;
}

}  // namespace onepass::plan
