#include "texts/radial_profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algorithms/rings.hpp"
#include "base/math.hpp"
#include "cuda/algorithm.hpp"
#include "texts/rings.hpp"

namespace onepass::cuda {
namespace {

void radial_profile(const plan::Call& call, Launcher& launcher) {
  constexpr int threads = 32;
  const Shape& shape = call.inputs[0].shape;
  const i64 planes = shape.items * shape.channels;
  const i64 together = std::min<i64>(planes, 2);
  const std::string definitions =
      texts::rings + fmt::format(
                         "using In = {};\nconstexpr int threads = {}, channels = {}, "
                         "together = {};\nconstexpr bool masked = {};\n",
                         name_of(shape.type), threads, shape.channels, together, call.inputs.size() > 1);
  const auto number = [&](int slot) { return static_cast<double>(call.numbers[slot]); };
  const auto rings = static_cast<int>(std::ranges::find(call.outputs, true, &plan::Tensor::present)->shape.width);
  const auto bands =
      static_cast<int>(ceil_div(shape.height, algorithms::ring_band_rows(static_cast<int>(shape.height))));
  auto* partials = launcher.scratch<algorithms::RingTotals>(planes * bands * rings);
  const algorithms::Rings ellipses{number(0), number(1), number(2), number(3), number(4)};

  launcher.launch({texts::radial_profile, definitions, "total_ring_bands"},
                  {{ceil_div(planes, together), bands, ceil_div(rings, threads)}, {threads, 1}},
                  argument_of(call.inputs[0]), argument_of(call.inputs.back()), ellipses, rings, planes, partials);
  const auto groups = static_cast<int>(ceil_div(bands, algorithms::ring_group_bands));
  launcher.launch(
      {texts::radial_profile, definitions, "merge_ring_bands"},
      {{ceil_div(rings, warp_lanes), 1, std::min<i64>(planes, max_grid_rows)}, {warp_lanes, std::max(groups, 1)}},
      partials, ellipses, static_cast<int>(shape.height), rings, bands, planes, argument_of(call.outputs[0]),
      argument_of(call.outputs[1]), argument_of(call.outputs[2]));
}

const Algorithm algorithm("radial_profile", radial_profile);

}  // namespace
}  // namespace onepass::cuda
