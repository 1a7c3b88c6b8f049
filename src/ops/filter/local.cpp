// Filters on a window's mean and variance.
#include <cmath>

#include "ops/families.hpp"
#include "ops/filter/slide.hpp"

namespace onepass::ops {
namespace {

/// A small window is summed in the node itself. For a large one, input 1 has the sums and input 2 those of the squares.
struct Local {
  Scalar real;
  bool unrolled;
  OperandRef noise = {};
};

enum LocalSlot { area_slot, first_local_slot };

struct LocalDraft {
  Draft draft;
  Local local;
  i64 area;

  AnyExpr finish(const Arguments& arguments) {
    return local.unrolled ? finish_window(draft, arguments, local) : draft.finish(FilterSpec<Local>{{}, local});
  }
};

/// Each element to the power of 1 or 2.
AnyExpr raised(const AnyExpr& input, int power, Scalar real) {
  if (!input) return input;
  const Type type = input.shape().type;
  if (power == 1) return is_integer(type) ? input : converted(input, float_type(real));
  Draft draft({}, Kind::map, input, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    const Scalar carrier = ir::carrier_of(scope.format().type);
    for (Value& value : pixel) value = abs(cast(value, carrier)) * abs(cast(value, carrier));
    return to_elements(pixel, scope.format().type);
  });
  draft.node.shape.type = size_of(type) == 1 ? Type::u16 : Type::f64;
  return draft.finish();
}

LocalDraft draft_local(const AnyExpr& input, const Arguments& arguments, int powers, graph::Formula formula) {
  const Window window = window_of(input, arguments);
  const Type type = input.shape().type;
  Local local{exact_real(type, window.area()), is_unrolled(window.size)};
  // The variance is a small difference of large sums, so those must be exact, or far more precise than the pixels.
  if (powers == 2 && (size_of(type) > 1 || window.area() > 256)) local.real = Scalar::f64;
  Draft draft =
      local.unrolled ? draft_window(arguments.step(), input, window, formula) : Draft({}, Kind::map, input, formula);
  draft.add_number(window.area());
  if (!local.unrolled) {
    const StoredOutside outside = stored_outside(input, arguments);
    for (int power = 1; power <= powers; ++power) {
      draft.add_input(slid(arguments.step(), raised(input, power, local.real), window,
                           {outside.border, raised(outside.colour, power, local.real)}, Slide::sum,
                           float_type(local.real)));
    }
  }
  return {std::move(draft), local, window.area()};
}

/// One channel's pixel and sums.
class Neighbourhood {
 public:
  Neighbourhood(Scope& scope, int channel) : scope_(scope), local_(choices_of<Local>(scope)), channel_(channel) {}

  Value number(int slot) const { return scope_.number(slot, local_.real); }
  Value area() const {
    return scope_.param(Scope::self, area_slot, local_.real, {1, Number{max_window_side} * max_window_side, true});
  }
  Value own() const { return local_.unrolled ? tap(0, 0) : cast(scope_.read(0)[channel_], local_.real); }

  Value sum(int power) const {
    if (!local_.unrolled) return scope_.read(power)[channel_];
    return fold_window(
        scope_, [&](int dx, int dy) { return power == 1 ? tap(dx, dy) : tap(dx, dy) * tap(dx, dy); }, std::plus());
  }

  /// The variance times the area squared. The second fma recovers what rounding the product lost.
  Value spread() const {
    const Value total = sum(1);
    // A negation is free, but it could give -0, and the result would no longer count as whole.
    const Value lowered = total.facts().whole ? 0 - total * total : -(total * total);
    const Value difference = fma(area(), sum(2), lowered) - fma(total, total, lowered);
    return difference.facts().whole ? max(difference, 0) : select(difference < 0, 0, difference);
  }

 private:
  Value tap(int dx, int dy) const { return cast(scope_.tap(channel_, dx, dy), local_.real); }

  Scope& scope_;
  Local local_;
  int channel_;
};

Pixel stddev_formula(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) {
    const Neighbourhood window(scope, c);
    return to_element(sqrt(window.spread()) * (1 / window.area()), scope.format().type);
  });
}

AnyExpr window_stddev(const AnyExpr& input, const Arguments& arguments) {
  LocalDraft local = draft_local(input, arguments, 2, stddev_formula);
  local.draft.node.shape.type = type_or(arguments, real_type(input.shape().type));
  return local.finish(arguments);
}

Pixel wiener_formula(Scope& scope) {
  const Pixel noise = read_operand(scope, choices_of<Local>(scope).noise);
  return per_channel(scope.format().channels, [&](int c) {
    const Neighbourhood window(scope, c);
    const Value area = window.area();
    // min skips the NaN of 0 / 0, where the window is flat.
    const Value smoothing = min(cast(noise[c], area.type()) * (area * area) / window.spread(), 1);
    const Value to_mean = fma(window.sum(1), 1 / area, -window.own());
    return to_element(fma(smoothing, to_mean, window.own()), scope.format().type);
  });
}

AnyExpr wiener(const AnyExpr& input, const Arguments& arguments) {
  for (const Number noise : arguments["noise"].numbers) {
    if (!(noise >= 0)) fail("expected a noise of at least 0, got {}", static_cast<double>(noise));
  }
  LocalDraft local = draft_local(input, arguments, 2, wiener_formula);
  local.local.noise = local.draft.add_operand("noise", arguments["noise"]);
  return local.finish(arguments);
}

enum ThresholdSlot { limit_slot = first_local_slot, high_slot, low_slot };

Pixel threshold_formula(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) {
    const Neighbourhood window(scope, c);
    return select(fma(window.own(), window.area(), -window.sum(1)) > window.number(limit_slot),
                  scope.element(high_slot, Type::u8), scope.element(low_slot, Type::u8));
  });
}

AnyExpr adaptive_threshold(const AnyExpr& input, const Arguments& arguments) {
  LocalDraft local = draft_local(input, arguments, 1, threshold_formula);
  // Both sides are times the area, so for integers the comparison is exact.
  const double limit = -arguments.real("delta") * static_cast<double>(local.area);
  local.draft.add_number(is_integer(input.shape().type) ? std::floor(limit) : limit);
  local.draft.add_number(arguments.integer("above", 0, 255));
  local.draft.add_number(arguments.integer("below", 0, 255));
  local.draft.node.shape.type = Type::u8;
  return local.finish(arguments);
}

std::vector<Descriptor> steps() {
  return {
      {"window_stddev",
       "The standard deviation of a window. It divides by the area.",
       with_anchor({window_size_parameter, real_type_parameter}),
       {"nppiRectStdDev"},
       window_stddev},
      {"wiener",
       "Moves each pixel towards its window's mean, by the share of the window's variance that is noise.",
       with_anchor({window_size_parameter, {"noise", "its variance: a number, one per channel or a constant"}}),
       {"nppiFilterWiener"},
       wiener},
      {"adaptive_threshold",
       "A u8 mask of the pixels that exceed their window's mean less delta.",
       with_anchor({window_size_parameter,
                    {"delta", "is taken from the mean", "0"},
                    {"above", "the result where the pixel is greater", "255"},
                    {"below", "the result elsewhere", "0"}}),
       {"nppiFilterThresholdAdaptiveBox"},
       adaptive_threshold},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
