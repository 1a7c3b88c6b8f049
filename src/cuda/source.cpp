#include "cuda/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cuda/stage_writer.hpp"
#include "texts/fold.hpp"
#include "texts/frame.hpp"
#include "texts/histogram.hpp"
#include "texts/map.hpp"
#include "texts/memory.hpp"
#include "texts/pair.hpp"
#include "texts/resample.hpp"
#include "texts/scalar.hpp"
#include "texts/totals.hpp"
#include "texts/window.hpp"

namespace onepass::cuda {
namespace {
using plan::Skeleton;

std::string constant(std::string_view name, int value) { return fmt::format("constexpr int {} = {};\n", name, value); }

constexpr std::string_view single_entry = R"(
extern "C" __global__ void __launch_bounds__(threads{0}) {1}(const __grid_constant__ Arguments a) {{
  {2}(a);
}}
)";

constexpr std::string_view list_entry = R"(
struct List {{
  Arguments items[max_argument_bytes / sizeof(Arguments)];
}};
extern "C" __global__ void __launch_bounds__(threads{0}) {1}(const __grid_constant__ List list) {{
  const Arguments& a = list.items[blockIdx.z];
  if (blockIdx.x < a.frame.grid_columns && blockIdx.y < a.frame.grid_rows) {2}(a);
}}
)";

struct SkeletonText {
  std::string definitions;
  std::string call;
};

SkeletonText window_text(const plan::Kernel& kernel, const Tiling& tiling) {
  std::string chain = "Source<Stage0>";
  for (std::size_t stage = 1; stage < kernel.stages.size(); ++stage)
    chain = fmt::format("Window<{}, Stage{}>", chain, stage);
  return {constant("left_lanes", tiling.left_lanes) + constant("storing_lanes", tiling.storing_lanes) +
              constant("prefetched_rows", tiling.prefetched_rows) + texts::window,
          fmt::format("run_windows<{}>", chain)};
}

SkeletonText resample_text(const plan::Kernel& kernel, const Tiling& tiling) {
  const ir::Program& source = kernel.stages[0].program;
  const bool finite = std::ranges::all_of(source.outputs, [&](ir::Id id) { return source[id].facts.whole; });
  return {constant("column_starts", kernel.columns.starts) + constant("column_weights", kernel.columns.weights) +
              constant("row_starts", kernel.rows.starts) + constant("row_weights", kernel.rows.weights) +
              constant("tile_span", tiling.tile_span) + constant("finite_source", finite ? 1 : 0) + texts::resample,
          "Resample<Stage0, Stage1>::run"};
}

SkeletonText map_text(const plan::Kernel& kernel, const Tiling& tiling, Variant variant) {
  return {constant("one_row", variant.one_row ? 1 : 0) + constant("block_columns", tiling.block_columns) +
              constant("inner_repeats", kernel.repeats[0]) + constant("outer_repeats", kernel.repeats[1]) + texts::map,
          kernel.skeleton == Skeleton::loop ? "run_map<Loop<Stage0, Stage1, Stage2>>" : "run_map<Map<Stage0>>"};
}

}  // namespace

std::string common_source() { return std::string(texts::fold) + texts::frame + texts::scalar + texts::memory; }

std::string write_source(const plan::Kernel& kernel, const Tiling& tiling, Variant variant) {
  std::string text = common_source();
  text += constant("threads", tiling.threads);
  text += constant("strided", variant.strided ? 1 : 0);
  text += fmt::format("using Column = {};\n", variant.one_row ? "i64" : "int");
  text += fmt::format(
      "struct Arguments {{\n  Frame frame;\n  BufferArgument buffers[{}];\n  ParamArgument params[{}];\n}};\n",
      kernel.buffers.size(), kernel.params.size() + 1);
  text += fmt::format("INLINE int item_of(const Arguments& a) {{ return {}; }}\n",
                      variant.listed ? "0" : "a.frame.first_item + blockIdx.z");
  if (!kernel.accumulators.empty()) {
    text += constant("accumulators", static_cast<int>(kernel.accumulators.size())) + texts::totals;
  }
  if (kernel.skeleton == Skeleton::window) text += texts::pair;
  if (kernel.histogram) text += texts::histogram;
  for (std::size_t stage = 0; stage < kernel.stages.size(); ++stage)
    text += write_stage(kernel, tiling, variant, stage);

  const SkeletonText skeleton = kernel.skeleton == Skeleton::window     ? window_text(kernel, tiling)
                                : kernel.skeleton == Skeleton::resample ? resample_text(kernel, tiling)
                                                                        : map_text(kernel, tiling, variant);
  // Without the 1, the compiler spills a tall window to fit more warps.
  const std::string_view least_blocks = kernel.skeleton == Skeleton::window ? ", 1" : "";
  return text + skeleton.definitions +
         fmt::format(fmt::runtime(variant.listed ? list_entry : single_entry), least_blocks, entry_point,
                     skeleton.call);
}

}  // namespace onepass::cuda
