// Steps into, out of and within the complex numbers.
#include "ir/functions.hpp"
#include "ops/arithmetic/scaling.hpp"
#include "ops/families.hpp"
#include "ops/operands.hpp"

namespace onepass::ops {
namespace {

using Function = Value (*)(const Value& real, const Value& imaginary);

AnyExpr complex_input(const AnyExpr& input) {
  if (!input.shape().complex) fail("expected complex elements, got {}", to_string(input.shape()));
  return input;
}

/// A real element from each complex one.
template <Function function>
AnyExpr to_real(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, complex_input(input), [](Scope& scope) {
    const Pixel pixel = scope.read(0);
    return per_channel(scope.format().channels, [&](std::size_t c) {
      return to_element(function(pixel[2 * c], pixel[2 * c + 1]), scope.format().type);
    });
  });
  draft.set_channels(channels_of(input.shape()), input.shape().order);
  return draft.finish();
}

Value real_part(const Value& real, const Value&) { return real; }
Value imaginary_part(const Value&, const Value& imaginary) { return imaginary; }
Value squared_magnitude(const Value& real, const Value& imaginary) { return fma(real, real, imaginary * imaginary); }
Value angle(const Value& real, const Value& imaginary) { return atan2(imaginary, real); }

AnyExpr magnitude(const AnyExpr& input, const Arguments& arguments) {
  const auto build = arguments.choice<bool>("squared") ? to_real<squared_magnitude> : to_real<ir::hypot>;
  return build(as_floats(complex_input(input)), arguments);
}

AnyExpr phase(const AnyExpr& input, const Arguments& arguments) {
  return to_real<angle>(as_floats(complex_input(input)), arguments);
}

AnyExpr conjugate(const AnyExpr& input, const Arguments& arguments) {
  const auto formula = [](Scope& scope) {
    Pixel pixel = scope.read(0);
    for (std::size_t c = 1; c < pixel.size(); c += 2) pixel[c] = to_element(-widened(pixel[c]), scope.format().type);
    return pixel;
  };
  return Draft(arguments.step(), Kind::map, complex_input(input), formula).finish();
}

AnyExpr to_complex(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    const std::array parts{scope.read(0), read_operand(scope, scope.options<OperandRef>())};
    return per_channel(scope.format().channels,
                       [&](int c) { return to_element(parts[c % 2][c / 2], scope.format().type); });
  });
  draft.set_channels(2 * input.shape().channels, input.shape().order);
  draft.node.shape.complex = true;
  return draft.finish(draft.add_operand("imaginary", arguments["imaginary"]));
}

template <bool complex>
AnyExpr regrouped(const AnyExpr& input, const Arguments& arguments) {
  if (complex ? input.shape().channels % 2 != 0 : complex_input(input).shape().channels > max_channels) {
    fail("expected {} channels, got {}", complex ? "2 or 4" : "1 or 2", to_string(input.shape()));
  }
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) { return scope.read(0); });
  draft.set_channels(input.shape().channels, Order::unnamed);
  draft.node.shape.complex = complex;
  return draft.finish();
}

std::vector<Descriptor> steps() {
  constexpr Traits complex{.complex = true};
  return {
      {"conjugate", "Changes the sign of each imaginary part.", {}, {}, conjugate, complex},
      {"magnitude",
       "The modulus of complex elements. Integers up to 16 bits give f32, and wider ones f64.",
       {{"squared", "leaves out the square root", "false", flag_names}},
       {"nppiMagnitude", "nppiMagnitudeSqr"},
       magnitude,
       complex},
      {"phase", "The angle of complex elements, from -pi to pi. Integers give floats.", {}, {}, phase, complex},
      {"real_part", "The real parts of complex elements.", {}, {}, to_real<real_part>, complex},
      {"imaginary_part", "The imaginary parts of complex elements.", {}, {}, to_real<imaginary_part>, complex},
      {"to_complex",
       "Complex elements whose real parts are the input.",
       {{"imaginary", value_parameter.summary, "0"}},
       {},
       to_complex,
       {.sees_alpha = true}},
      {"as_complex", "Makes a complex channel of each two real ones.", {}, {}, regrouped<true>, {.sees_alpha = true}},
      {"as_real", "Makes two real channels of each complex one.", {}, {}, regrouped<false>, complex},
  };
}

const Family family("Arithmetic", steps);

}  // namespace
}  // namespace onepass::ops
