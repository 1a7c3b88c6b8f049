// Filters that weigh rows and then columns, with the user's weights or a Gaussian's.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/cache.hpp"
#include "ops/families.hpp"
#include "ops/filter/weighing.hpp"
#include "ops/resample.hpp"

namespace onepass::ops {
namespace {

using Weights = std::vector<double>;

struct SlidingSpec {
  ResampleSpec resample;
  Weighing weighing;
};

Value add_product(const Value* total, const Value& value, const Value& weight) {
  return total != nullptr ? fma(value, weight, *total) : value * weight;
}

Pixel separable_formula(Scope& scope) {
  const auto weighing = choices_of<Weighing>(scope);
  const Size size = unrolled_size(scope);
  return per_channel(scope.format().channels, [&](int c) {
    const Value sum = fold_offsets(0, size.height - 1, [&](const Value* rows, int y) {
      const Value row = fold_offsets(0, size.width - 1, [&](const Value* total, int x) {
        return add_product(total, cast(tap_at(scope, c, x, y), weighing.real), scope.number(x, weighing.real));
      });
      return add_product(rows, row, scope.number(size.width + y, weighing.real));
    });
    return finished(scope, weighing, sum);
  });
}

Pixel slid_formula(Scope& scope) {
  Pixel pixel = resampled_sums(scope);
  for (Value& sum : pixel) sum = finished(scope, scope.options<SlidingSpec>().weighing, sum);
  return pixel;
}

/// A large separable window slides one row of weights along each axis.
void add_sliding_axis(Draft& draft, Scalar real, i64 length, const Weights& weights, int before) {
  std::string key = "slide";
  append_to_key(key, length, before);
  key.append(reinterpret_cast<const char*>(weights.data()), weights.size() * sizeof(double));
  add_axis(draft, real, key, [&] {
    AxisWeights axis{std::vector<double>(length), std::ssize(weights), weights};
    std::iota(axis.starts.begin(), axis.starts.end(), -before);
    return axis;
  });
}

struct Separable {
  Weights across;
  Weights down;
  Weighing weighing;
  double divisor = 1;

  Size size() const { return {std::ssize(across), std::ssize(down)}; }
};

/// Its code grows only with its sides, so a separable window can be larger than others.
bool fits_in_registers(Size size, int channels, Scalar real) {
  const i64 max_side = channels == 1 && real == Scalar::f32 ? 43 : 31;
  constexpr i64 max_held_bytes = 300;
  return is_unrolled(size) || (std::max(size.width, size.height) <= max_side &&
                               (size.height - 1) * channels * ir::size_of(real) <= max_held_bytes);
}

AnyExpr apply_separable(const AnyExpr& input, const Arguments& arguments, Separable kernel, const Window& window,
                        Type type) {
  const bool unrolled = fits_in_registers(window.size, input.shape().channels, kernel.weighing.real);
  Draft draft = unrolled ? draft_window(arguments.step(), input, window, separable_formula)
                         : draft_resample(arguments.step(), input);
  draft.node.shape.type = type;
  if (unrolled) {
    draft.node.numbers.assign(kernel.across.begin(), kernel.across.end());
    draft.node.numbers.insert(draft.node.numbers.end(), kernel.down.begin(), kernel.down.end());
  }
  add_divisor(draft, kernel.weighing, kernel.divisor);
  if (unrolled) return finish_window(draft, arguments, kernel.weighing);

  const Scalar real = kernel.weighing.real;
  const BorderRef border = add_border(draft, arguments);
  draft.node.formula = slid_formula;
  draft.node.halo = window.reach;
  add_sliding_axis(draft, real, input.shape().width, kernel.across, window.reach.left);
  add_sliding_axis(draft, real, input.shape().height, kernel.down, window.reach.above);
  return draft.finish(SlidingSpec{{border, real}, kernel.weighing});
}

AnyExpr separable_filter(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const auto weights = [&](std::string_view name) {
    if (arguments[name].array || matrix_size(arguments, name).height != 1)
      fail("expected {} to be a list of numbers; `filter` takes a matrix or an array", name);
    return Weights(arguments[name].numbers.begin(), arguments[name].numbers.end());
  };
  const Type type = input.shape().type;
  const Weighing weighing = weighing_for(type, whole_gain(arguments["x"]) * whole_gain(arguments["y"]));
  const Separable kernel{weights("x"), weights("y"), weighing, divisor_of(arguments)};
  return apply_separable(input, arguments, kernel, anchored(kernel.size(), arguments), type_or(arguments, type));
}

Weights gaussian_weights(double sigma, i64 size) {
  const i64 centre = size / 2;
  Weights weights(size);
  for (i64 k = 0; k < size; ++k) weights[k] = std::exp(-std::pow(static_cast<double>(k - centre) / sigma, 2) / 2);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

AnyExpr blurred(const AnyExpr& input, const Arguments& arguments, Type type) {
  require_image(input.shape());
  const std::array<double, 2> sigma = arguments.real_pair("sigma");
  const auto default_side = [](double deviation) {
    constexpr int max_deviation = max_window_side / 6;
    if (deviation > max_deviation) fail("expected a sigma of at most {}, got {}", max_deviation, deviation);
    return 2 * static_cast<i64>(std::ceil(3 * deviation)) + 1;
  };
  if (sigma[0] <= 0 || sigma[1] <= 0) fail("expected a sigma above 0, got {}", std::min(sigma[0], sigma[1]));
  const Size size =
      arguments.has("size") ? window_size(input, arguments) : Size{default_side(sigma[0]), default_side(sigma[1])};
  if (size.width % 2 == 0 || size.height % 2 == 0) fail("expected an odd size, got {}x{}", size.width, size.height);
  return apply_separable(input, arguments,
                         {gaussian_weights(sigma[0], size.width),
                          gaussian_weights(sigma[1], size.height),
                          {.real = ir::real_of(input.shape().type), .is_mean = true}},
                         centred(size), type);
}

AnyExpr gaussian(const AnyExpr& input, const Arguments& arguments) {
  return blurred(input, arguments, input.shape().type);
}

Pixel unsharp_formula(Scope& scope) {
  const Pixel pixel = scope.read(0);
  const Pixel smooth = scope.read(1);
  return per_channel(scope.format().channels, [&](int c) {
    const Scalar real = smooth[c].type();
    const Value own = cast(pixel[c], real);
    const Value detail = own - smooth[c];
    const Value sharpened = fma(detail, scope.number(0, real), own);
    return to_element(select(abs(detail) < scope.number(1, real), own, sharpened), scope.format().type);
  });
}

AnyExpr unsharp(const AnyExpr& input, const Arguments& arguments) {
  Draft draft({}, Kind::map, input, unsharp_formula);
  draft.add_input(blurred(input, arguments, real_type(input.shape().type)));
  draft.add_number(arguments.real("amount"));
  draft.add_number(arguments.real("threshold"));
  return draft.finish();
}

std::vector<Descriptor> steps() {
  constexpr Parameter sigma{"sigma", "one number, or [x,y]"};
  constexpr Parameter size{"size", "odd n, or [width,height]; 2 * ceil(3 * sigma) + 1 by default", "auto"};
  return {
      {"gaussian", "Gaussian blur.", with_border({sigma, size}), {"nppiFilterGauss"}, gaussian, is_linear},
      {"unsharp",
       "Sharpens by adding the difference from a Gaussian blur.",
       with_border({sigma,
                    {"amount", "the share of the difference that is added", "1"},
                    {"threshold", "smaller differences are left alone", "0"},
                    size}),
       {"nppiFilterUnsharp"},
       unsharp},
      {"separable_filter",
       "Correlates with a row of weights and with a column, and rounds once.",
       with_anchor({{"x", "the weights along a row", "1"},
                    {"y", "the weights down a column", "1"},
                    divisor_parameter,
                    sum_type_parameter}),
       {"nppiFilterRow", "nppiFilterRow32f", "nppiFilterColumn", "nppiFilterColumn32f", "nppiFilterGaussAdvanced"},
       separable_filter,
       is_linear},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
