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
  constexpr int threads = 64;
  const Shape& shape = call.inputs[0].shape;
  const std::string definitions =
      texts::rings + fmt::format("using In = {};\nconstexpr int channels = {};\nconstexpr bool masked = {};\n",
                                 name_of(shape.type), shape.channels, call.inputs.size() > 1);
  const auto number = [&](int slot) { return static_cast<double>(call.numbers[slot]); };
  const auto rings = static_cast<int>(std::ranges::find(call.outputs, true, &plan::Tensor::present)->shape.width);
  const auto bands =
      static_cast<int>(ceil_div(shape.height, algorithms::ring_band_rows(static_cast<int>(shape.height))));
  const i64 planes = shape.items * shape.channels;
  auto* partials = launcher.scratch<algorithms::RingTotals>(planes * bands * rings);

  Grid grid{{ceil_div(rings, threads), bands, std::min<i64>(planes, max_grid_rows)}, {threads, 1}};
  launcher.launch({texts::radial_profile, definitions, "total_ring_bands"}, grid, argument_of(call.inputs[0]),
                  argument_of(call.inputs.back()),
                  algorithms::Rings{number(0), number(1), number(2), number(3), number(4)}, rings, bands, planes,
                  partials);
  grid.blocks[1] = 1;
  launcher.launch({texts::radial_profile, definitions, "merge_ring_bands"}, grid, partials, rings, bands, planes,
                  argument_of(call.outputs[0]), argument_of(call.outputs[1]), argument_of(call.outputs[2]));
}

const Algorithm algorithm("radial_profile", radial_profile);

}  // namespace
}  // namespace onepass::cuda
