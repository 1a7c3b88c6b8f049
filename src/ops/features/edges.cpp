// Canny's edges and Harris's corners. Up to the hysteresis, both are windows that fuse.
#include <cmath>

#include "ops/families.hpp"
#include "ops/features/slope.hpp"
#include "ops/filter/slide.hpp"
#include "ops/filter/stencil.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

struct SlopeSpec {
  Slopes slopes;
  Norm norm;
};

Slope slope_at(Scope& scope) {
  const auto spec = scope.options<SlopeSpec>();
  return steepest_of(scope, spec.norm, [&](int c) {
    return std::array{derivative_of(scope, spec.slopes, c, 1, 0), derivative_of(scope, spec.slopes, c, 0, 1)};
  });
}

AnyExpr from_slopes(const AnyExpr& input, const Arguments& arguments, Norm norm, int channels, graph::Formula formula) {
  const Slopes slopes{arguments.choice<Smoothing>("kernel"), ir::real_of(input.shape().type)};
  const i64 side = arguments.integer("size", 3, slopes.kernel == Smoothing::sobel ? 7 : 3);
  if (side % 2 == 0) fail("expected an odd size, got {}", side);
  Draft draft = draft_neighbourhood({}, input, {side, side}, formula);
  draft.node.shape = image_for(input, float_type(slopes.real), channels);
  return draft.finish(SlopeSpec{slopes, norm});
}

Pixel slope_formula(Scope& scope) {
  const auto [dx, dy, strength] = slope_at(scope);
  return {strength, dx, dy};
}

/// The members are the ridges above the low threshold, and those above the high one are marked.
Pixel ridge_formula(Scope& scope) {
  const Value own = scope.tap(0, 0, 0);
  // Beyond the image the strength is 0.
  const auto unless_at = [&](const Value& position, const Value& edge) {
    return select(equal(position, edge), scope.constant(own.type(), 0), 1);
  };
  const auto strength = [&](int dx, int dy) {
    return scope.tap(0, dx, dy) * unless_at(scope.tap_x(), dx < 0 ? 0 : scope.width() - 1);
  };
  const std::array rows{unless_at(scope.tap_y(), 0), unless_at(scope.tap_y(), scope.height() - 1)};
  // Depending on the row puts the tests off until the window's last row, so that two values wait, not one per test.
  const Value dx = fma(rows[0], 0, scope.tap(1, 0, 0));
  const Value dy = scope.tap(2, 0, 0);
  // In 15 bits, so that its product with the gradient of bytes is exact.
  constexpr double tan_22_5_degrees = 13573.0 / 32768;
  const Value edge = abs(dx) * tan_22_5_degrees;
  const Value across = abs(dy) < edge;
  const Value down = fma(abs(dx), -2, abs(dy)) > edge;
  const auto rival = [&](int side) {
    const Value slanted = select(dx * dy < 0, strength(-side, side), strength(side, side));
    return select(across, strength(side, 0), select(down, scope.tap(0, 0, side), slanted) * rows[side < 0 ? 0 : 1]);
  };
  const Value ridge = (own > max(rival(-1), scope.number(0, own.type()))) &
                      ((own > rival(1)) | (equal(own, rival(1)) & (across | down)));
  return adjacent_links(scope, 8, ridge, own > scope.number(1, own.type()));
}

AnyExpr canny(const AnyExpr& input, const Arguments& arguments) {
  require_indexable(input.shape());
  const double low = arguments.real("low");
  const double high = arguments.real("high");
  if (low < 0 || low > high) fail("expected 0 <= low <= high, got {} and {}", low, high);
  const auto norm = arguments.choice<Norm>("norm");
  Draft draft = draft_neighbourhood(arguments.step(), from_slopes(input, arguments, norm, 3, slope_formula), {3, 3},
                                    ridge_formula);
  draft.node.shape = image_for(input, Type::u8);
  for (const double threshold : {low, high}) {
    const double strength = norm == Norm::l1 ? threshold : threshold * threshold;
    draft.add_number(is_integer(input.shape().type) ? std::floor(strength) : strength);
  }
  return mask_marked(arguments.step(), draft.finish(), Marks::many_adjacent);
}

Pixel products_formula(Scope& scope) {
  const auto [dx, dy, strength] = slope_at(scope);
  return {dx * dx, dx * dy, dy * dy};
}

enum ResponseSlot { k_slot, scale_slot, area_slot, reciprocal_slot };

/// Its option says that it reads whole sums in place of means.
Pixel response_formula(Scope& scope) {
  Pixel means = scope.read(0);
  if (scope.options<bool>()) {
    // One correction rounds such a quotient as a division would, at a third of the cost.
    const Value area = scope.number(area_slot, Scalar::f32);
    const Value reciprocal = scope.number(reciprocal_slot, Scalar::f32);
    for (Value& mean : means) {
      const Value rough = mean * reciprocal;
      mean = fma(fma(-area, rough, mean), reciprocal, rough);
    }
  }
  const Value trace = means[0] + means[2];
  const Value determinant = means[0] * means[2] - means[1] * means[1];
  return {(determinant - scope.number(k_slot, trace.type()) * trace * trace) * scope.number(scale_slot, trace.type())};
}

AnyExpr harris(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr products = from_slopes(input, arguments, Norm::l2, 3, products_formula);
  const i64 side = arguments.integer("window", 1, max_window_side);
  const bool whole = is_integer(input.shape().type) && products.shape().type == Type::f32 &&
                     !prefers_sliding(products.shape(), {side, side});
  Draft draft(arguments.step(), Kind::map, products | AnyChain(whole ? "window_sum" : "box", {{"size", side}}),
              response_formula);
  draft.set_channels(1, Order::unnamed);
  const auto area = static_cast<Number>(side * side);
  draft.node.numbers = {arguments.real("k"), arguments.real("scale"), area, 1 / area};
  return draft.finish(whole);
}

constexpr std::array<std::string_view, 2> norm_names{"l1", "l2"};

std::vector<Descriptor> steps() {
  return {
      {"canny",
       "A u8 mask of thin edges. A colour pixel takes the gradient of its strongest channel.",
       {{"low", "an edge goes on while its gradient is above this"},
        {"high", "and is above this somewhere"},
        {"norm", "of the gradient", "l2", norm_names},
        smoothing_parameter,
        stencil_size_parameter},
       {"nppiFilterCanny"},
       canny},
      {"harris",
       "The corner response det - k * trace^2 of the gradient's mean products: f32, or f64 for f64 and wide integers.",
       {{"window", "the side of the square that is averaged", "3"},
        {"k", "the weight of the trace", "0.04"},
        {"scale", "a factor for the response", "1"},
        smoothing_parameter,
        stencil_size_parameter},
       {"nppiFilterHarrisCorners"},
       harris},
  };
}

const Family family("Features", steps);

}  // namespace
}  // namespace onepass::ops
