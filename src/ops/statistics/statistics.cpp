#include <cmath>
#include <limits>

#include "ops/draft.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {
using graph::Part;
using ir::Op;

/// In 64 bits, since a vector may be longer than an image is wide.
Value long_extent(Scope& scope, graph::Slot slot) {
  return scope.param(0, slot, Scalar::i64, {1, max_array_bytes, true});
}

Value exact_sum(const Value& term) {
  // No array is long enough for such small terms to overflow an i64.
  return unary(Op::sum, term, term.facts().magnitude() <= 0x1p16 ? Scalar::i64 : Scalar::i128);
}
Value real_sum(const Value& term) { return unary(Op::sum, term, Scalar::f64); }

AnyExpr statistic(const AnyExpr& input, const Arguments& arguments, graph::Formula formula, std::vector<Part> parts) {
  Draft draft(arguments.step(), Kind::reduce, input, formula);
  Shape& shape = draft.node.shape;
  shape.type = parts[0].type;
  shape.form = Form::constant;
  shape.planar = false;
  shape.width = shape.height = 1;
  draft.node.parts = std::move(parts);
  return draft.finish();
}

void require_pixels(const Shape& shape) {
  if (shape.width == 0 || shape.height == 0) fail("expected at least one element, got {}", to_string(shape));
}

/// The values, then the columns, then the rows.
template <Op value_op, Op position_op>
Pixel extreme_formula(Scope& scope) {
  const Pixel pixel = scope.read(0);
  const std::size_t channels = pixel.size();
  const Type type = scope.format(0).type;
  const Value width = long_extent(scope, graph::width_slot);
  Pixel parts(3 * channels);
  for (std::size_t c = 0; c < channels; ++c) {
    const Value value = unary(value_op, pixel[c], pixel[c].type());
    const Value position = unary(position_op, pixel[c], Scalar::i64);
    parts[c] = is_integer(type) ? mean_to_element(value, type)
                                : select(position < 0, std::numeric_limits<Number>::quiet_NaN(), value);
    parts[channels + c] = max(position, 0) % width;
    parts[2 * channels + c] = max(position, 0) / width;
  }
  return parts;
}

template <Op value_op, Op position_op>
AnyExpr extreme(const AnyExpr& input, const Arguments& arguments) {
  require_pixels(input.shape());
  return statistic(input, arguments, extreme_formula<value_op, position_op>,
                   {{"value", input.shape().type}, {"x", Type::i64}, {"y", Type::i64}});
}

Pixel extremes_formula(Scope& scope) {
  Pixel parts = extreme_formula<Op::least, Op::least_at>(scope);
  const Pixel greatest = extreme_formula<Op::greatest, Op::greatest_at>(scope);
  parts.insert(parts.end(), greatest.begin(), greatest.end());
  return parts;
}

AnyExpr min_max_index(const AnyExpr& input, const Arguments& arguments) {
  require_pixels(input.shape());
  const Type type = input.shape().type;
  return statistic(input, arguments, extremes_formula,
                   {{"min", type},
                    {"min_x", Type::i64},
                    {"min_y", Type::i64},
                    {"max", type},
                    {"max_x", Type::i64},
                    {"max_y", Type::i64}});
}

Pixel sum_formula(Scope& scope) {
  Pixel pixel = scope.read(0);
  for (Value& value : pixel)
    value = is_integer(scope.format(0).type) ? to_element(exact_sum(value), Type::i64) : real_sum(value);
  return pixel;
}

AnyExpr sum(const AnyExpr& input, const Arguments& arguments) {
  return statistic(input, arguments, sum_formula, {{"sum", is_integer(input.shape().type) ? Type::i64 : Type::f64}});
}

struct Moments {
  Value mean;
  Value variance;
};

Moments exact_moments(const Value& value, const Value& count, Type type) {
  const Value wide = size_of(type) == 1 ? value : cast(cast(value, Scalar::i32), Scalar::i64);
  const Value sum = cast(exact_sum(value), Scalar::i128);
  const Value squares = cast(exact_sum(abs(wide) * abs(wide)), Scalar::i128);
  const Value n = cast(count, Scalar::f64);
  return {cast(sum, Scalar::f64) / n, cast(cast(count, Scalar::i128) * squares - sum * sum, Scalar::f64) / (n * n)};
}

/// Measured from the first pixel, so that a large mean does not swamp a small deviation.
Moments shifted_moments(const Value& value, const Value& first, const Value& count) {
  const Value start = cast(first, Scalar::f64);
  const Value shift = select(abs(start) < std::numeric_limits<double>::infinity(), start, 0);
  const Value distance = cast(value, Scalar::f64) - shift;
  const Value n = cast(count, Scalar::f64);
  const Value mean = real_sum(distance) / n;
  const Value variance = real_sum(distance * distance) / n - mean * mean;
  return {mean + shift, select(variance < 0, 0, variance)};
}

Pixel moments_formula(Scope& scope) {
  const Type type = scope.format(0).type;
  const Pixel pixel = scope.read(0);
  const Value count = long_extent(scope, graph::width_slot) * long_extent(scope, graph::height_slot);
  Pixel parts(2 * pixel.size());
  for (std::size_t c = 0; c < pixel.size(); ++c) {
    const Moments moments = is_integer(type) && size_of(type) <= 2
                                ? exact_moments(pixel[c], count, type)
                                : shifted_moments(pixel[c], scope.read(0, 0, 0)[c], count);
    parts[c] = moments.mean;
    parts[pixel.size() + c] = sqrt(moments.variance);
  }
  return parts;
}

AnyExpr mean_stddev(const AnyExpr& input, const Arguments& arguments) {
  require_pixels(input.shape());
  return statistic(input, arguments, moments_formula, {{"mean", Type::f64}, {"stddev", Type::f64}});
}

enum HistogramSlot { low_slot, high_slot, bins_slot, gain_slot, bias_slot };
constexpr i64 max_bins = 1 << 24;

/// A small integer lies at least 1 / range from the next bin's edge, so one f32 operation places it exactly.
Value coarse_bin(Scope& scope, const Value& value) {
  const auto number = [&](HistogramSlot slot) { return scope.number(slot, Scalar::f32); };
  return cast(
      assume(clamp(fma(value - number(low_slot), number(gain_slot), number(bias_slot)), -1, 0x1p20), -1, 0x1p20),
      Scalar::i32);
}

Value precise_bin(Scope& scope, const Value& element) {
  const auto number = [&](HistogramSlot slot) { return scope.number(slot, Scalar::f64); };
  const Value value = cast(element, Scalar::f64);
  const Value bin = floor((value - number(low_slot)) * number(bins_slot) / (number(high_slot) - number(low_slot)));
  const Value inside = (value >= number(low_slot)) & (value < number(high_slot));
  return cast(select(inside, min(bin, number(bins_slot) - 1), -1), Scalar::i32);
}

AnyExpr histogram(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  const auto bins = static_cast<double>(arguments.integer("bins", 1, max_bins));
  const double low = arguments.real("low");
  const double high = arguments.real("high");
  const double range = high - low;
  if (range <= 0) fail("expected low to be below high, got {} and {}", low, high);
  if (!std::isfinite(range * bins)) fail("the range from {} to {} is too wide for an f64", low, high);
  Draft draft(arguments.step(), Kind::histogram, input, [](Scope& scope) {
    Pixel pixel = scope.read(0);
    for (Value& value : pixel) value = scope.options<bool>() ? coarse_bin(scope, value) : precise_bin(scope, value);
    return pixel;
  });
  draft.node.numbers = {low, high, bins, bins / range, 0.5 / range - 0.5};
  draft.node.shape.type = Type::i64;
  draft.node.shape.form = Form::vector;
  draft.node.shape.channel_axis = false;
  draft.set_channels(1, Order::unnamed);
  draft.resize({static_cast<i64>(bins), shape.channels});
  return draft.finish(is_integer(shape.type) && size_of(shape.type) <= 2 && low == std::rint(low) &&
                      high == std::rint(high) && std::abs(low) <= 0x1p17 && range * bins <= 0x1p20);
}

std::vector<Descriptor> steps() {
  return {
      {"min_index",
       "The least value per channel and its first position: value, x, y. NaN is skipped.",
       {},
       {"nppiMin", "nppiMinIndx", "nppsMin", "nppsMinIndx"},
       extreme<Op::least, Op::least_at>},
      {"max_index",
       "The greatest value per channel and its first position: value, x, y. NaN is skipped.",
       {},
       {"nppiMax", "nppiMaxIndx", "nppsMax", "nppsMaxIndx"},
       extreme<Op::greatest, Op::greatest_at>},
      {"min_max_index",
       "Both extremes: min, min_x, min_y, max, max_x, max_y.",
       {},
       {"nppiMinMax", "nppiMinMaxIndx", "nppsMinMax", "nppsMinMaxIndx"},
       min_max_index},
      {"sum",
       "The sum per channel: an exact i64 for integers, and an f64 for floats.",
       {},
       {"nppiSum", "nppsSum"},
       sum},
      {"mean_stddev",
       "The mean and the standard deviation (dividing by N) per channel: mean, stddev.",
       {},
       {"nppiMean", "nppiMean_StdDev", "nppsMean", "nppsStdDev", "nppsMeanStdDev"},
       mean_stddev},
      {"histogram",
       "i64 counts in equal half-open bins: a vector for one channel, else a row per channel.",
       {{"bins", "how many"}, {"low", "where the first bin starts"}, {"high", "where the last bin ends"}},
       {"nppiHistogramEven"},
       histogram},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
