// Transfer curves between linear light and code values.
#include <onepass/steps/colour_space.hpp>

#include "ir/functions.hpp"
#include "ops/colour/rgb.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

/// Light below `knee` is multiplied by `slope`. Above, the code is (1 + lift) * light^power - lift.
struct Curve {
  Number knee;
  Number slope;
  Number lift;
  Number power;
};

enum Slot { knee_slot, slope_slot, gain_slot, lift_slot, power_slot, scale_slot, offset_slot };

/// A line up to the knee, and then a power between two linear maps.
Pixel gamma_formula(Scope& scope) {
  Pixel pixel = read_reals(scope);
  for (Value& value : pixel) {
    const auto k = [&](Slot slot) { return scope.number(slot, value.type()); };
    const Value curved =
        fma(ir::pow(abs(fma(value, k(gain_slot), k(lift_slot))), k(power_slot)), k(scale_slot), k(offset_slot));
    value = to_element(select(value < k(knee_slot), value * k(slope_slot), curved), scope.format().type);
  }
  return pixel;
}

Curve curve_of(const Arguments& arguments) {
  const auto curve = arguments.choice<GammaCurve>("curve");
  if ((curve == GammaCurve::power) != arguments.has("exponent"))
    fail("curve=power takes an exponent, and no other does");
  if (curve == GammaCurve::bt709) return {0.018L, 4.5, 0.099L, 0.45L};
  if (curve == GammaCurve::srgb) return {0.0031308L, 12.92L, 0.055L, 1 / 2.4L};
  const double exponent = arguments.real("exponent");
  if (exponent < 0.01 || exponent > 100) fail("expected an exponent from 0.01 to 100, got {}", exponent);
  return {0, 1, 0, 1.0L / exponent};
}

AnyExpr gamma(const AnyExpr& input, const Arguments& arguments) {
  const auto [knee, slope, lift, power] = curve_of(arguments);
  const Number white = white_of(input.shape().type);
  Draft draft(arguments.step(), Kind::map, input, gamma_formula);
  if (arguments.choice<bool>("inverse")) {
    draft.node.numbers = {
        knee * slope * white, 1 / slope, 1 / (white * (1 + lift)), lift / (1 + lift), 1 / power, white, 0};
  } else {
    draft.node.numbers = {knee * white, slope, 1 / white, 0, power, white * (1 + lift), -white * lift};
  }
  return draft.finish();
}

constexpr std::array<std::string_view, 3> curve_names{"bt709", "srgb", "power"};

std::vector<Descriptor> steps() {
  return {{"gamma",
           "Encodes linear light with a transfer curve, or decodes it.",
           {{"curve", "bt709 is NPP's", {}, curve_names},
            {"inverse", "decodes to linear light", "false", flag_names},
            {"exponent", "for curve=power: light is the code value to this power, such as 2.2", "auto"}},
           {"nppiGammaFwd", "nppiGammaInv"},
           gamma}};
}

const Family family("Colour", steps);

}  // namespace
}  // namespace onepass::ops
