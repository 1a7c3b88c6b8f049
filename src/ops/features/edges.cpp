// Canny's edges and Harris's corners. Up to the hysteresis, both are windows that fuse.
#include <cmath>
#include <onepass/steps/features.hpp>

#include "ops/families.hpp"
#include "ops/features/slope.hpp"
#include "ops/filter/window.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

struct SlopeSpec {
  EdgeKernel kernel;
  Norm norm;
};

Slope slope_at(Scope& scope) {
  const auto [kernel, norm] = scope.options<SlopeSpec>();
  return steepest_of(scope, norm, [&, kernel = kernel](int c) {
    // From the centre outwards.
    const std::vector<int> smooth = kernel == EdgeKernel::sobel    ? std::vector{2, 1}
                                    : kernel == EdgeKernel::scharr ? std::vector{10, 3}
                                                                   : std::vector{6, 4, 1};
    const auto level = [&](const std::function<Value(int)>& at) {
      Value sum = at(0) * smooth[0];
      for (int k = 1; k < std::ssize(smooth); ++k) sum = fma(at(-k) + at(k), smooth[k], sum);
      return sum;
    };
    const auto rise = [&](const std::function<Value(int)>& at) {
      return smooth.size() == 2 ? at(1) - at(-1) : fma(at(1) - at(-1), 2, at(2) - at(-2));
    };
    const auto tap = [&](int dx, int dy) { return cast(scope.tap(c, dx, dy), ir::real_of(scope.format(0).type)); };
    return std::array{level([&](int dy) { return rise([&](int dx) { return tap(dx, dy); }); }),
                      rise([&](int dy) { return level([&](int dx) { return tap(dx, dy); }); })};
  });
}

AnyExpr from_slopes(const AnyExpr& input, const Arguments& arguments, Norm norm, int channels, graph::Formula formula) {
  const auto kernel = arguments.choice<EdgeKernel>("kernel");
  const i64 side = kernel == EdgeKernel::sobel5 ? 5 : 3;
  Draft draft = draft_neighbourhood({}, input, {side, side}, formula);
  draft.node.shape = image_for(input, ir::real_of(input.shape().type) == Scalar::f32 ? Type::f32 : Type::f64, channels);
  return draft.finish(SlopeSpec{kernel, norm});
}

enum Sector { across, down, falling, rising };

Pixel sector_formula(Scope& scope) {
  // In 15 bits, so that its product with the gradient of bytes is exact.
  constexpr double tan_22_5_degrees = 13573.0 / 32768;
  const auto [dx, dy, strength] = slope_at(scope);
  const Value edge = abs(dx) * tan_22_5_degrees;
  const Value diagonal = select((dx < 0) ^ (dy < 0), Value(int{rising}).like(dx), int{falling});
  return {strength, select(abs(dy) < edge, int{across}, select(fma(abs(dx), -2, abs(dy)) > edge, int{down}, diagonal))};
}

/// 0, or for a ridge, 1 above the low threshold and 2 above the high one.
Pixel ridge_formula(Scope& scope) {
  const Value own = scope.tap(0, 0, 0);
  const auto beats = [&](int dx, int dy, bool or_equals) {
    Value wins = or_equals ? own >= scope.tap(0, dx, dy) : own > scope.tap(0, dx, dy);
    if (dx != 0) wins = wins | equal(scope.x(), dx < 0 ? 0 : scope.width() - 1);
    if (dy != 0) wins = wins | equal(scope.y(), dy < 0 ? 0 : scope.height() - 1);
    return wins;
  };
  const auto peaks = [&](Sector sector, int dx, int dy) {
    return equal(scope.tap(1, 0, 0), int{sector}) & beats(-dx, -dy, false) & beats(dx, dy, dx == 0 || dy == 0);
  };
  const Value ridge = peaks(across, 1, 0) | peaks(down, 0, 1) | peaks(falling, 1, 1) | peaks(rising, -1, 1);
  const auto above = [&](int slot) { return own > scope.number(slot, own.type()); };
  return {select(ridge & above(0), value_if(scope, above(1), 1) + 1, 0)};
}

AnyExpr canny(const AnyExpr& input, const Arguments& arguments) {
  const double low = arguments.real("low");
  const double high = arguments.real("high");
  if (low < 0 || low > high) fail("expected 0 <= low <= high, got {} and {}", low, high);
  const auto norm = arguments.choice<Norm>("norm");
  Draft draft = draft_neighbourhood({}, from_slopes(input, arguments, norm, 2, sector_formula), {3, 3}, ridge_formula);
  draft.node.shape = image_for(input, Type::u8);
  for (const double threshold : {low, high}) {
    const double strength = norm == Norm::l1 ? threshold : threshold * threshold;
    draft.add_number(is_integer(input.shape().type) ? std::floor(strength) : strength);
  }
  return hysteresis(arguments.step(), draft.finish(), 8);
}

Pixel products_formula(Scope& scope) {
  const auto [dx, dy, strength] = slope_at(scope);
  return {dx * dx, dx * dy, dy * dy};
}

Pixel response_formula(Scope& scope) {
  const Pixel means = scope.read(0);
  const Value trace = means[0] + means[2];
  const Value determinant = means[0] * means[2] - means[1] * means[1];
  return {(determinant - scope.number(0, trace.type()) * trace * trace) * scope.number(1, trace.type())};
}

AnyExpr harris(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr means = from_slopes(input, arguments, Norm::l2, 3, products_formula) |
                        AnyChain("box", {{"size", arguments.integer("size", 1, max_window_side)}});
  Draft draft(arguments.step(), Kind::map, means, response_formula);
  draft.set_channels(1, Order::unnamed);
  draft.node.numbers = {arguments.real("k"), arguments.real("scale")};
  return draft.finish();
}

constexpr std::array<std::string_view, 3> kernel_names{"sobel", "scharr", "sobel5"};
constexpr std::array<std::string_view, 2> norm_names{"l1", "l2"};

std::vector<Descriptor> steps() {
  const Parameter kernel{"kernel", "the gradient's: 3x3, or 5x5 for sobel5", "sobel", kernel_names};
  return {
      {"canny",
       "A u8 mask of thin edges. A colour pixel takes the gradient of its strongest channel.",
       {{"low", "an edge goes on while its gradient is above this"},
        {"high", "and is above this somewhere"},
        {"norm", "of the gradient", "l2", norm_names},
        kernel},
       {"nppiFilterCanny"},
       canny},
      {"harris",
       "The corner response det - k * trace^2 of the gradient's mean products: f32, or f64 for f64 and wide integers.",
       {{"size", "the side of the window that is averaged", "3"},
        {"k", "the weight of the trace", "0.04"},
        {"scale", "a factor for the response", "1"},
        kernel},
       {"nppiFilterHarrisCorners"},
       harris},
  };
}

const Family family("Features", steps);

}  // namespace
}  // namespace onepass::ops
