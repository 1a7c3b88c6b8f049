// Both first derivatives from one window, and their magnitude and angle.
#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/filter/stencil.hpp"

namespace onepass::ops {
namespace {

struct Measure {
  Norm norm;
  /// The squares of 16-bit pixels' slopes are too long for an f32.
  bool wide;
};

struct GradientChoices {
  Slopes slopes;
  Measure measure;
  bool strongest = false;
};

Measure measure_of(const AnyExpr& input, const Arguments& arguments) {
  return {arguments.choice<Norm>("norm"), is_integer(input.shape().type) && size_of(input.shape().type) > 1};
}

/// The magnitude for l1, and its square for l2.
Value strength(const Value& dx, const Value& dy, Measure measure) {
  if (measure.norm == Norm::l1) return abs(dx) + abs(dy);
  const Scalar real = measure.wide ? Scalar::f64 : dx.type();
  const Value x = abs(cast(dx, real));
  const Value y = abs(cast(dy, real));
  return fma(x, x, y * y);
}

Value magnitude(const Value& dx, const Value& dy, Measure measure) {
  return measure.norm == Norm::l1 ? strength(dx, dy, measure) : sqrt(strength(dx, dy, measure));
}

/// dx and dy of each channel in turn.
Pixel slope_pairs(Scope& scope) {
  const auto choices = choices_of<GradientChoices>(scope);
  Pixel pairs;
  for (int c = 0; c < scope.format(0).channels; ++c) {
    const Value dx = derivative_of(scope, choices.slopes, c, 1, 0);
    const Value dy = derivative_of(scope, choices.slopes, c, 0, 1);
    if (choices.strongest && c > 0) {
      const Value stronger = strength(dx, dy, choices.measure) > strength(pairs[0], pairs[1], choices.measure);
      pairs = {select(stronger, dx, pairs[0]), select(stronger, dy, pairs[1])};
    } else {
      pairs.insert(pairs.end(), {dx, dy});
    }
  }
  return pairs;
}

template <class Formula>
Pixel over_pairs(const Scope& scope, const Pixel& pairs, const Formula& formula) {
  return per_channel(scope.format().channels, [&](std::size_t c) {
    return to_element(formula(pairs[2 * c], pairs[2 * c + 1]), scope.format().type);
  });
}

Pixel magnitude_formula(Scope& scope) {
  return over_pairs(scope, slope_pairs(scope), [&](const Value& dx, const Value& dy) {
    return magnitude(dx, dy, choices_of<GradientChoices>(scope).measure);
  });
}

AnyExpr gradient_magnitude(const AnyExpr& input, const Arguments& arguments) {
  const auto [window, slopes] = slopes_of(input, arguments);
  Draft draft = draft_window(arguments.step(), input, window, magnitude_formula);
  draft.node.shape.type = slope_type(input.shape().type);
  return finish_window(draft, arguments, GradientChoices{slopes, measure_of(input, arguments)});
}

enum class GradientPart : u8 { dx, dy, magnitude, angle };

struct PartSpec {
  GradientPart part;
  Measure measure;
};

Pixel part_formula(Scope& scope) {
  const auto spec = scope.options<PartSpec>();
  return over_pairs(scope, scope.read(0), [&](const Value& dx, const Value& dy) {
    if (spec.part == GradientPart::magnitude) return magnitude(dx, dy, spec.measure);
    if (spec.part == GradientPart::angle) return atan2(dy, dx);
    return spec.part == GradientPart::dx ? dx : dy;
  });
}

AnyExpr gradient(const AnyExpr& input, const Arguments& arguments) {
  const auto [window, slopes] = slopes_of(input, arguments);
  const GradientChoices choices{slopes, measure_of(input, arguments), arguments.choice<bool>("strongest")};
  Shape shape = input.shape();
  Draft both = draft_window(arguments.step(), input, window,
                            [](Scope& scope) { return to_elements(slope_pairs(scope), scope.format().type); });
  if (choices.strongest) {
    both.set_channels(1, Order::unnamed);
    shape = both.node.shape;
  }
  // One window yields dx + i dy, unrounded, and each part is a pointwise step after it.
  both.set_channels(2 * shape.channels, Order::unnamed);
  both.node.shape.complex = true;
  both.node.shape.type = size_of(shape.type) == 1 && window.size.width <= 5 ? Type::i16 : float_type(slopes.real);
  const AnyExpr pairs = finish_window(both, arguments, choices);

  const Type type = type_or(arguments, slope_type(shape.type));
  const auto part = [&](GradientPart which) {
    Draft draft({}, Kind::map, pairs, part_formula);
    draft.node.shape = shape;
    draft.node.shape.type = which == GradientPart::angle ? Type::f32 : type;
    return draft.finish(PartSpec{which, choices.measure});
  };
  return graph::make_bundle({{"dx", part(GradientPart::dx)},
                             {"dy", part(GradientPart::dy)},
                             {"magnitude", part(GradientPart::magnitude)},
                             {"angle", part(GradientPart::angle)}});
}

constexpr std::array<std::string_view, 2> norm_names{"l1", "l2"};

std::vector<Descriptor> steps() {
  constexpr Parameter norm{"norm", "how the two directions combine", "l2", norm_names};
  return {
      {"gradient",
       "The parts dx, dy, magnitude and angle, per channel. The angle is atan2(dy, dx), as an f32.",
       with_anchor({smoothing_parameter,
                    stencil_size_parameter,
                    norm,
                    {"strongest", "gives one channel: at each pixel, the first with the greatest magnitude", "false",
                     flag_names},
                    slope_type_parameter}),
       {"nppiGradientVectorSobel", "nppiGradientVectorScharr", "nppiGradientVectorPrewitt"},
       gradient},
      {"gradient_magnitude",
       "The size of the gradient, per channel. Integers give the next wider signed type.",
       with_anchor({norm, smoothing_parameter, stencil_size_parameter}),
       {},
       gradient_magnitude},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
