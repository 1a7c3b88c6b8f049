// Activations and the Cauchy loss, each with its derivative with respect to the input.
#include <numbers>

#include "ir/functions.hpp"
#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

/// The function and its derivatives. Those that no result needs are dropped from the program.
using Derivatives = std::array<Value, 3>;
using Function = Derivatives (*)(const Value& x, const Value& parameter);

/// A product in which a zero wins over an infinite x.
Value damped(const Value& x, const Value& factor) { return select(equal(factor, 0), 0, x * factor); }

Derivatives relu(const Value& x, const Value&) {
  return {select(x <= 0, 0, x), select(x > 0, 1, select(x <= 0, 0, x))};
}

Derivatives leaky_relu(const Value& x, const Value& slope) {
  return {select(x > 0, x, damped(x, slope)), select(x > 0, 1, select(x <= 0, slope, x))};
}

Derivatives elu(const Value& x, const Value& alpha) {
  return {select(x > 0, x, alpha * expm1(x)), select(x > 0, 1, alpha * exp(x))};
}

Derivatives sigmoid(const Value& x, const Value&) {
  // It decays on both sides, so nothing overflows or cancels.
  const Value decay = exp(-abs(x));
  // The bounds change only a NaN, and let a GPU divide without a branch.
  const Value upper = 1 / (min(abs(decay), 1) + 1);
  return {select(x >= 0, upper, decay * upper), decay * upper * upper};
}

Derivatives tanh(const Value& x, const Value&) { return {ir::tanh(x), sigmoid(x * 2, {})[1] * 4}; }

Derivatives softsign(const Value& x, const Value&) {
  const Value bounded = select(abs(x) > 0x1p60, copy_sign(0x1p60, x), x);
  const Value reciprocal = 1 / (abs(x) + 1);
  return {bounded / (abs(bounded) + 1), reciprocal * reciprocal};
}

Derivatives softplus(const Value& x, const Value&) { return {max(x, 0) + log1p(exp(-abs(x))), sigmoid(x, {})[0]}; }

Derivatives silu(const Value& x, const Value&) {
  const Derivatives gate = sigmoid(x, {});
  return {damped(x, gate[0]), gate[0] + damped(x, gate[1])};
}

Derivatives gelu(const Value& x, const Value&) {
  constexpr Number root_half = std::numbers::sqrt2_v<Number> / 2;
  const Value below = erfc(x * -root_half) * 0.5;
  const Value density = exp(x * x * -0.5) * (root_half * std::numbers::inv_sqrtpi_v<Number>);
  return {damped(x, below), below + damped(x, density)};
}

Derivatives cauchy(const Value& x, const Value& width) {
  const Value ratio = x * (1 / width);
  const Value weight = 1 / fma(x, x, width * width);
  return {log1p(ratio * ratio) * 0.5, damped(x, weight), damped(width - x, weight) * damped(width + x, weight)};
}

template <Function function>
AnyExpr build(const AnyExpr& input, const Arguments& arguments, i64 derivative, double parameter) {
  if (is_integer(input.shape().type) && function != relu) {
    fail("expected floats, got {}; convert it first", to_string(input.shape()));
  }
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    for (Value& x : pixel) x = function(x, scope.number(0, x.type()))[scope.options<i64>()];
    return to_elements(pixel, scope.format().type);
  });
  draft.add_number(parameter);
  return draft.finish(derivative);
}

template <Function function>
AnyExpr plain(const AnyExpr& input, const Arguments& arguments) {
  return build<function>(input, arguments, arguments.choice<i64>("derivative"), 0);
}

template <Function function>
AnyExpr with_alpha(const AnyExpr& input, const Arguments& arguments) {
  return build<function>(input, arguments, arguments.choice<i64>("derivative"), arguments.real("alpha"));
}

AnyExpr cauchy_loss(const AnyExpr& input, const Arguments& arguments) {
  const double width = arguments.real("width");
  if (width <= 0) fail("expected a width above 0, got {}", width);
  return build<cauchy>(input, arguments, arguments.integer("derivative", 0, 2), width);
}

std::vector<Descriptor> steps() {
  const Parameter derivative{"derivative", "gives the derivative at the input instead", "false", flag_names};
  return {
      {"relu", "max(x, 0). Its derivative at 0 is 0.", {derivative}, {}, plain<relu>},
      {"leaky_relu",
       "x above 0, else alpha * x.",
       {{"alpha", "the slope below 0", "0.01"}, derivative},
       {},
       with_alpha<leaky_relu>},
      {"elu",
       "x above 0, else alpha * (exp(x) - 1).",
       {{"alpha", "how far below 0 it can go", "1"}, derivative},
       {},
       with_alpha<elu>},
      {"sigmoid", "1 / (1 + exp(-x)).", {derivative}, {}, plain<sigmoid>},
      {"tanh", "The hyperbolic tangent.", {derivative}, {}, plain<tanh>},
      {"softsign", "x / (1 + abs(x)).", {derivative}, {}, plain<softsign>},
      {"softplus", "log(1 + exp(x)).", {derivative}, {}, plain<softplus>},
      {"silu", "x * sigmoid(x).", {derivative}, {}, plain<silu>},
      {"gelu", "x times the standard normal distribution function of x.", {derivative}, {}, plain<gelu>},
      {"cauchy",
       "The Cauchy robust error, log(1 + (x / width)^2) / 2.",
       {{"width", "the error at which its slope is steepest"}, {"derivative", "1 or 2 gives that derivative", "0"}},
       {"nppsCauchy", "nppsCauchyD", "nppsCauchyDD2"},
       cauchy_loss},
  };
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops
