// A blur whose weights fall with the distance in value as well as in space.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "ir/approximate.hpp"
#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"

namespace onepass::ops {
namespace {

/// The first two turn a difference in value, and a squared distance, into parts of a weight's exponent.
enum BilateralSlot { value_slot = first_loop_slot, space_slot, step_slot };

/// 2^x for x <= 0. A weight needs neither subnormals nor NaN, so an f32 takes half the work of `exp`.
Value falloff(const Value& x) {
  if (x.type() == Scalar::f64) return exp(x * std::numbers::ln2_v<Number>);
  constexpr double rounder = 0x3p22;
  const Value bounded = max(x, -125);
  const Value shifted = bounded + rounder;
  const Value fraction =
      ir::polynomial(bounded - (shifted - rounder), {[](Number at) { return std::exp2(at); }, -0.5L, 0.5L, 6, 12});
  return bitcast(bitcast(fraction, Scalar::i32) + ((bitcast(shifted, Scalar::i32) & 0x1ff) << 23), Scalar::f32);
}

/// For bytes an exponent is counted in this many octaves.
constexpr double byte_octaves = 1 / 0.02481599247125881;

/// A multiple of 2^((x - 1) * byte_octaves) for x <= 1, within 3e-6 of its peak, and 1e-11 of that below 0. Each step
/// squares and adds a constant, and the constants are a minimax fit.
Value byte_falloff(const Value& x) {
  Value root = clamp(x, 0, 1);
  for (const double addend : {0.45538563, 3.0439653, -9.376639, -0.9706082, 0.0741801}) root = fma(root, root, addend);
  return root * root;
}

bool has_bytes(const Format& format) { return size_of(format.type) == 1; }

/// The weights so far, and the weighted differences from the centre. Those of bytes are in the exponent's units.
struct Blend {
  Value centre;
  Value weights;
  Value differences;

  /// `nearness` is the exponent of the weight in space.
  void add(Scope& scope, const Value& tap, const Value& nearness) {
    const Value scale = scope.number(value_slot, tap.type());
    const bool bytes = has_bytes(scope.format());
    const Value difference = bytes ? fma(tap, scale, -centre * scale) : tap - centre;
    const Value scaled = bytes ? difference : difference * scale;
    const Value weight =
        bytes ? byte_falloff(fma(-scaled, scaled, nearness + 1)) : falloff(fma(-scaled, scaled, nearness));
    weights = weights + weight;
    differences = fma(weight, difference, differences);
  }

  Value mean(Scope& scope) const {
    const Value divisor = has_bytes(scope.format()) ? weights * scope.number(value_slot, weights.type()) : weights;
    return to_element(centre + differences / divisor, scope.format().type);
  }
};

Pixel window_formula(Scope& scope) {
  const Type type = scope.format().type;
  const Scalar real = ir::real_of(type);
  const graph::Reach reach = scope.reach();
  return per_channel(scope.format().channels, [&](int c) {
    const Value centre = cast(scope.tap(c, 0, 0), real);
    const Value one = scope.constant(real, 1);
    Blend blend{centre, has_bytes(scope.format()) ? byte_falloff(one) : one, scope.constant(real, 0)};
    for (int dy = -reach.above; dy <= reach.below; ++dy) {
      for (int dx = -reach.left; dx <= reach.right; ++dx) {
        if (dx == 0 && dy == 0) continue;
        blend.add(scope, cast(scope.tap(c, dx, dy), real), (dx * dx + dy * dy) * scope.number(space_slot, real));
      }
    }
    return blend.mean(scope);
  });
}

// A loop's state is the centre, the weights and the differences of each channel in turn.
constexpr int state_values = 3;

Pixel start_blends(Scope& scope) {
  const Value zero = scope.constant(ir::real_of(scope.format().type), 0);
  Pixel state;
  for (const Value& centre : scope.read(0, scope.x(), scope.y()))
    state.insert(state.end(), {cast(centre, zero.type()), zero, zero});
  return state;
}

Blend blend_of(const Scope& scope, int channel) {
  const auto state = [&](int k) { return scope.state(state_values * channel + k, ir::real_of(scope.format().type)); };
  return {state(0), state(1), state(2)};
}

/// Taps a step apart share no loads, so a turn then takes just one.
template <bool stepped>
Pixel blend_taps(Scope& scope) {
  const Scalar real = ir::real_of(scope.format().type);
  const Value step = stepped ? scope.number(step_slot, Scalar::i32) : scope.constant(Scalar::i32, 1);
  const Value row = scope.outer_counter() * step;
  const Value column = scope.inner_counter() * step;
  const std::vector<LoopTap> taps =
      stepped ? std::vector{LoopTap{read_in_window(scope, scope.x(), column, row), column, column >= 0}}
              : taps_of_turn(scope, row);
  const Value dy = cast(row - scope.number(above_slot, Scalar::i32), real);
  Pixel state;
  for (int c = 0; c < scope.format().channels; ++c) {
    Blend blend = blend_of(scope, c);
    for (const LoopTap& tap : taps) {
      const Value dx = cast(tap.column - scope.number(left_slot, Scalar::i32), real);
      const Value value = cast(tap.pixel[c], real);
      // A tap past the window has next to no weight, but that would still let in an infinity or a NaN.
      blend.add(scope, is_integer(scope.format().type) ? value : select(tap.counts, value, blend.centre),
                select(tap.counts, fma(dx, dx, dy * dy) * scope.number(space_slot, real), -ir::infinite));
    }
    state.insert(state.end(), {blend.centre, blend.weights, blend.differences});
  }
  return state;
}

Pixel final_means(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) { return blend_of(scope, c).mean(scope); });
}

double octaves_per_square(const Arguments& arguments, std::string_view name) {
  constexpr double least_sigma = 1e-15;
  const double sigma = arguments.real(name);
  if (sigma < least_sigma) fail("expected {} to be at least {}, got {}", name, least_sigma, sigma);
  return std::numbers::log2e / (2 * sigma * sigma);
}

AnyExpr bilateral(const AnyExpr& input, const Arguments& arguments) {
  constexpr i64 max_unrolled_values = 49;
  const Size size = window_size(input, arguments);
  if (size.width % 2 == 0 || size.height % 2 == 0) fail("expected an odd size, got {}x{}", size.width, size.height);
  const i64 step = arguments.integer("step", 1, max_window_side);
  const Window window =
      centred({(size.width - 1) / 2 / step * 2 * step + 1, (size.height - 1) / 2 / step * 2 * step + 1});
  const bool unrolled = step == 1 && is_unrolled(size) && window.area() * input.shape().channels <= max_unrolled_values;
  Draft draft = unrolled ? draft_window(arguments.step(), input, window, window_formula)
                         : draft_loop(arguments.step(), input, window, start_blends,
                                      step == 1 ? blend_taps<false> : blend_taps<true>, final_means);
  if (step > 1) draft.node.repeats = {(window.size.width - 1) / step + 1, (window.size.height - 1) / step + 1};
  draft.node.numbers.resize(first_loop_slot);
  const bool bytes = has_bytes(input.shape());
  const double unit = bytes ? byte_octaves : 1;
  const double scale = std::sqrt(octaves_per_square(arguments, "sigma_value") / unit);
  // Beyond these, a byte's difference leaves all of the weight or none.
  draft.add_number(bytes ? std::clamp(scale, 0x1p-24, 2.0) : scale);
  draft.add_number(-octaves_per_square(arguments, "sigma_space") / unit);
  draft.add_number(step);
  return finish_window(draft, arguments);
}

std::vector<Descriptor> steps() {
  return {{"bilateral",
           "A blur that keeps edges: a neighbour's weight is a Gaussian of its distance, times one of its difference "
           "from the pixel. Each channel stands alone.",
           with_border({{"size", "odd n, or [width,height]"},
                        {"sigma_value", "in the units of the pixels"},
                        {"sigma_space", "in pixels"},
                        {"step", "only offsets that are multiples of it count", "1"}}),
           {"nppiFilterBilateralGauss"},
           bilateral}};
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
