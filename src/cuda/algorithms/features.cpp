#include <fmt/core.h>

#include "algorithms/hog_cells.hpp"
#include "algorithms/hough_votes.hpp"
#include "algorithms/match_template.hpp"
#include "base/math.hpp"
#include "cuda/algorithms/match_bytes.hpp"
#include "cuda/algorithms/passes_machine.hpp"
#include "texts/match_directly.hpp"
#include "texts/match_reals.hpp"
#include "texts/match_scores.hpp"
#include "texts/passes.hpp"

namespace onepass::cuda {
namespace {
using algorithms::Match;
using algorithms::Plane;

template <class Real>
void match_reals(const Match<Real, Real>& match, const Plane<f64>& weights, int items, Launcher& launcher) {
  constexpr int rows = 16;
  constexpr int warps = 4;
  constexpr int most_staged = (46 << 10) / sizeof(f64);
  static const std::string& text =
      *new std::string(std::string(texts::passes) + texts::match_scores + texts::match_directly + texts::match_reals);
  const int width = match.pattern.width;
  const int height = match.pattern.height;
  const i64 across = ceil_div(match.scores.width, warp_lanes);
  const i64 down = ceil_div(match.scores.height, warps * rows);
  const std::string definitions = fmt::format(
      "using Real = f{};\nconstexpr int rows = {}, warps = {}, width = {}, height = {}, measure = {};\n"
      "constexpr bool normalized = {}, staged = {};",
      8 * sizeof(Real), rows, warps, width, height, match.scoring.measure, match.scoring.normalized,
      (warp_lanes + width - 1) * (warps * rows + height - 1) <= most_staged);
  launcher.launch({text.c_str(), definitions, "match_reals"}, {{across * down * items, 1, 1}, {warp_lanes, warps}},
                  match, weights, static_cast<u32>(across), static_cast<u32>(down));
}

void match_template(const plan::Call& call, Launcher& launcher) {
  if (suits_tensor_cores(call.inputs[1].shape)) return match_bytes(call, launcher);
  PassMachine machine(call, launcher);
  algorithms::match_template(machine, [&]<class T, class Score>(const Match<T, Score>& match, const auto& weights) {
    // Small templates of bytes suit the tensor cores.
    if constexpr (std::is_floating_point_v<T>) match_reals(match, weights, machine.items(), launcher);
  });
}

const Algorithm gradients("describe_gradients", PassMachine::run<algorithms::describe_gradients>);
const Algorithm lines("find_lines", PassMachine::run<algorithms::find_lines>);
const Algorithm matches("match_template", match_template);

}  // namespace
}  // namespace onepass::cuda
