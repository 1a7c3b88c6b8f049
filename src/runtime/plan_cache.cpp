#include "runtime/plan_cache.hpp"

#include <algorithm>
#include <atomic>

#include "base/cache.hpp"
#include "plan/recompute.hpp"

namespace onepass::runtime {
namespace {
std::atomic<i64> misses = 0;
}

i64 plans_made() { return misses; }

std::shared_ptr<const LoadedPlan> find_plan(const graph::Graph& graph, bool fuse, device::Queue& queue) {
  constexpr std::size_t max_kernels = 4096;
  // Never destroyed, so that it outlives other static objects that run work.
  static auto& cache = *new Cache<const LoadedPlan>(max_kernels);
  std::string key = graph.key();
  append_to_key(key, fuse, queue.device().kind, queue.device().index);
  const auto recompute = queue.device() == Device::cpu() ? plan::Recompute::dear : plan::Recompute::cheap;
  for (int index = 0; recompute == plan::Recompute::dear && index < graph.size(); ++index) {
    const auto is_map = [&](int node) { return graph[node].kind == graph::Kind::map; };
    if (is_map(index) && std::ranges::any_of(graph.inputs(index), is_map))
      append_to_key(key, plan::skips_most_pixels(graph, index));
  }
  const auto load = [&] {
    ++misses;
    auto loaded = std::make_shared<LoadedPlan>();
    loaded->plan = std::make_shared<const plan::Plan>(plan::make_plan(graph, fuse, recompute));
    for (const plan::Kernel& kernel : loaded->plan->kernels) {
      loaded->executables.push_back(queue.load({loaded->plan, &kernel}));
    }
    return loaded;
  };
  return cache.find(key, load, [](const LoadedPlan& loaded) { return loaded.executables.size(); });
}

}  // namespace onepass::runtime
