#include "cuda/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cuda/stage_writer.hpp"
#include "texts/address.hpp"
#include "texts/axis.hpp"
#include "texts/fold.hpp"
#include "texts/frame.hpp"
#include "texts/histogram.hpp"
#include "texts/map.hpp"
#include "texts/memory.hpp"
#include "texts/pair.hpp"
#include "texts/resample.hpp"
#include "texts/resample_strip.hpp"
#include "texts/scalar.hpp"
#include "texts/strip.hpp"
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

std::string strip_text(const Tiling& tiling) {
  return constant("prefetched_rows", tiling.prefetched_rows) + texts::strip;
}

SkeletonText window_text(const plan::Kernel& kernel, const Tiling& tiling) {
  std::string chain = "Source<Stage0>";
  for (std::size_t stage = 1; stage < kernel.stages.size(); ++stage)
    chain = fmt::format("Window<{}, Stage{}>", chain, stage);
  return {constant("left_lanes", tiling.left_lanes) + constant("storing_lanes", tiling.storing_lanes) +
              strip_text(tiling) + constant("unrolled_rows", tiling.unrolled_rows) + texts::window,
          fmt::format("run_windows<{}>", chain)};
}

SkeletonText resample_text(const plan::Kernel& kernel, const Tiling& tiling, Variant variant) {
  const ir::Program& source = kernel.stages[0].program;
  const bool finite = std::ranges::all_of(source.outputs, [&](ir::Id id) { return source[id].facts.whole; });
  const std::string axes = constant("column_starts", kernel.columns.starts) +
                           constant("column_weights", kernel.columns.weights) +
                           constant("row_starts", kernel.rows.starts) + constant("row_weights", kernel.rows.weights) +
                           constant("finite_source", finite ? 1 : 0) + texts::axis;
  if (in_strips(tiling, variant)) {
    return {axes + constant("few_taps", variant.taps) + strip_text(tiling) + texts::resample_strip,
            "ResampleStrip<Stage0, Stage1>::run"};
  }
  return {axes + constant("tile_span", tiling.tile_span) + texts::resample, "Resample<Stage0, Stage1>::run"};
}

SkeletonText map_text(const plan::Kernel& kernel, const Tiling& tiling, Variant variant) {
  return {constant("one_row", variant.one_row ? 1 : 0) + constant("block_columns", block_columns_of(tiling, variant)) +
              constant("rotates", tiling.rotates && !variant.aligned_loads ? 1 : 0) +
              constant("whole_warps", tiling.pixels > 1 || kernel.counts() ? 1 : 0) +
              constant("inner_repeats", kernel.repeats[0]) + constant("outer_repeats", kernel.repeats[1]) + texts::map,
          kernel.skeleton == Skeleton::loop ? "run_map<Loop<Stage0, Stage1, Stage2>>" : "run_map<Map<Stage0>>"};
}

}  // namespace

std::string common_source(bool huge) {
  return constant("huge_items", huge ? 1 : 0) + texts::fold + texts::frame + texts::scalar + texts::address +
         texts::memory;
}

std::string write_source(const plan::Kernel& kernel, const Tiling& tiling, Variant variant) {
  std::string text = common_source(variant.huge);
  text += constant("threads", threads_of(tiling, variant));
  text += constant("buffer_count", static_cast<int>(kernel.buffers.size()));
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
                                : kernel.skeleton == Skeleton::resample ? resample_text(kernel, tiling, variant)
                                                                        : map_text(kernel, tiling, variant);
  // Without a second bound, the compiler may spill to fit more warps.
  const bool bounded = tiling.least_blocks != 0 || threads_of(tiling, variant) == warp_lanes;
  const std::string least_blocks = bounded ? fmt::format(", {}", std::max(tiling.least_blocks, 1)) : "";
  return text + skeleton.definitions +
         fmt::format(fmt::runtime(variant.listed ? list_entry : single_entry), least_blocks, entry_point,
                     skeleton.call);
}

}  // namespace onepass::cuda
