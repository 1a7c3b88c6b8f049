#include "ops/filter/stencil.hpp"

#include <cmath>
#include <optional>

namespace onepass::ops {
namespace {

std::vector<int> axis_weights(Smoothing kernel, int size, int order) {
  if (order == 0 && kernel != Smoothing::sobel) {
    return kernel == Smoothing::scharr ? std::vector{3, 10, 3} : std::vector{1, 1, 1};
  }
  // The coefficients of (z - 1)^order * (z + 1)^(size - 1 - order).
  std::vector<int> weights(size);
  weights[0] = 1;
  for (int factor = 0; factor < size - 1; ++factor) {
    for (int k = size - 1; k >= 0; --k)
      weights[k] = (k > 0 ? weights[k - 1] : 0) + (factor < order ? -1 : 1) * weights[k];
  }
  return weights;
}

}  // namespace

Value weighted_sum(const std::vector<int>& weights, const std::function<Value(int)>& term) {
  std::optional<Value> sum;
  // Leading negative terms are summed with their signs turned, which spares a negation.
  int sign = 0;
  for (int k = 0; k < std::ssize(weights); ++k) {
    const int weight = weights[k];
    if (weight == 0) continue;
    const Value value = term(k);
    if (!sum) {
      sign = weight < 0 ? -1 : 1;
      sum = value * std::abs(weight);
    } else if (sign < 0 && weight > 0) {
      sign = 1;
      sum = value * weight - *sum;
    } else {
      sum = weight == sign ? *sum + value : weight == -sign ? *sum - value : fma(value, sign * weight, *sum);
    }
  }
  if (!sum) fail("a stencil has no weights");
  return sign < 0 ? 0 - *sum : *sum;
}

std::pair<Window, Slopes> slopes_of(const AnyExpr& input, const Arguments& arguments) {
  const auto kernel = arguments.choice<Smoothing>("kernel");
  const i64 size = arguments.integer("size", 3, 7);
  if (size % 2 == 0 || (size != 3 && kernel != Smoothing::sobel)) {
    fail("expected a size of 3, or for sobel also 5 or 7, got {}", size);
  }
  const Number gain = size == 3 ? 64 : std::ldexp(1, 2 * static_cast<int>(size) - 3);
  return {anchored({size, size}, arguments), {kernel, exact_real(input.shape().type, gain)}};
}

Value derivative_of(const Scope& scope, Slopes slopes, int channel, int x_order, int y_order) {
  const auto size = static_cast<int>(unrolled_size(scope).width);
  const std::vector<int> across = axis_weights(slopes.kernel, size, x_order);
  return weighted_sum(axis_weights(slopes.kernel, size, y_order), [&](int y) {
    return weighted_sum(across, [&](int x) { return cast(tap_at(scope, channel, x, y), slopes.real); });
  });
}

Type slope_type(Type type) {
  return visit_type(type, []<class T>(T) { return type_of<detail::GradientOf<T>>; });
}

}  // namespace onepass::ops
