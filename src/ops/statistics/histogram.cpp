// Histograms, with equal bins or the user's edges.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/element.hpp"
#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/statistics/lookup.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {

enum HistogramSlot { low_slot, high_slot, bins_slot, gain_slot, bias_slot };
constexpr i64 max_bins = 1 << 24;

/// A small integer lies at least 1 / range from the next bin's edge, so one f32 operation places it exactly.
Value coarse_bin(Scope& scope, const Value& value) {
  const auto number = [&](HistogramSlot slot) { return scope.number(slot, Scalar::f32); };
  const Value place = fma(value - number(low_slot), number(gain_slot), number(bias_slot));
  return cast(assume(place, -0x1p22, 0x1p22), Scalar::i32);
}

Value precise_bin(Scope& scope, const Value& element) {
  const auto number = [&](HistogramSlot slot) { return scope.number(slot, Scalar::f64); };
  const Value value = cast(element, Scalar::f64);
  const Value bin = floor((value - number(low_slot)) * number(bins_slot) / (number(high_slot) - number(low_slot)));
  const Value inside = (value >= number(low_slot)) & (value < number(high_slot));
  return cast(select(inside, min(bin, number(bins_slot) - 1), -1), Scalar::i32);
}

enum class Binning : std::uint8_t { coarse, precise, search };

struct HistogramSpec {
  Binning binning;
  /// Of the search.
  u8 turns = 0;
  /// An input, or 0.
  u8 mask = 0;
};

/// Input 1 holds the edges: one row, or a row per channel.
Value searched_bin(Scope& scope, const Value& value, int channel) {
  const Scalar common = ir::carrier_of(scope.format(1).type) == value.type() ? value.type() : Scalar::f64;
  const Value row = fold(scope.constant(Scalar::i32, channel), scope.height(1));
  return entries_up_to(scope, 1, row, cast(value, common), scope.options<HistogramSpec>().turns) - 1;
}

Value bin_of(Scope& scope, const Value& value, int channel) {
  switch (scope.options<HistogramSpec>().binning) {
    case Binning::coarse: return coarse_bin(scope, value);
    case Binning::precise: return precise_bin(scope, value);
    default: return searched_bin(scope, value, channel);
  }
}

Pixel bins_formula(Scope& scope) {
  const Pixel pixel = scope.read(0);
  const int mask = scope.options<HistogramSpec>().mask;
  return per_channel(scope.format(0).channels, [&](int c) {
    const Value bin = bin_of(scope, pixel[c], c);
    return mask == 0 ? bin : select(scope.read(mask)[0] > 0, bin, -1);
  });
}

AnyExpr finish(Draft& draft, const Arguments& arguments, i64 bins, HistogramSpec spec) {
  const Shape input = draft.node.shape;
  if (const AnyExpr mask = statistic_mask(input, arguments)) spec.mask = static_cast<u8>(draft.add_input(mask));
  draft.node.shape.type = Type::i64;
  draft.node.shape.form = Form::vector;
  draft.node.shape.channel_axis = false;
  draft.set_channels(1, Order::unnamed);
  draft.resize({bins, input.channels});
  return draft.finish(spec);
}

AnyExpr histogram(const AnyExpr& input, const Arguments& arguments) {
  const auto bins = static_cast<double>(arguments.integer("bins", 1, max_bins));
  const double low = arguments.real("low");
  const double high = arguments.real("high");
  const double range = high - low;
  if (range <= 0) fail("expected low to be below high, got {} and {}", low, high);
  if (!std::isfinite(range * bins)) fail("the range from {} to {} is too wide for an f64", low, high);
  Draft draft(arguments.step(), Kind::histogram, input, bins_formula);
  draft.node.numbers = {low, high, bins, bins / range, 0.5 / range - 0.5};
  const bool coarse = is_small_integer(input.shape().type) && low == std::rint(low) && high == std::rint(high) &&
                      std::abs(low) <= 0x1p17 && range * bins <= 0x1p20 && bins <= 16 * range;
  return finish(draft, arguments, static_cast<i64>(bins), {coarse ? Binning::coarse : Binning::precise});
}

/// An f32 compares with the result as it does with the edge.
double rounded_up_to_f32(double edge) {
  const auto nearest = static_cast<float>(edge);
  return nearest < edge ? std::nextafter(nearest, std::numeric_limits<float>::infinity()) : nearest;
}

AnyExpr edges_of(const Shape& input, const Arguments& arguments) {
  if (arguments["edges"].array) return arguments.array("edges");
  const Size size = arguments.matrix_size("edges");
  std::vector<double> edges(arguments["edges"].numbers.begin(), arguments["edges"].numbers.end());
  for (i64 k = 1; k < std::ssize(edges); ++k) {
    if (k % size.width != 0 && edges[k] < edges[k - 1])
      fail("expected edges in rising order, got {} after {}", edges[k], edges[k - 1]);
  }
  const bool narrow = ir::carrier_of(input.type) == Scalar::f32;
  if (narrow) std::ranges::transform(edges, edges.begin(), rounded_up_to_f32);
  return graph::make_expr(std::make_shared<const graph::Table>(narrow ? Type::f32 : Type::f64, size, edges));
}

/// A bin of bytes is a range of levels, and counting those is much quicker than a search for each pixel.
AnyExpr bins_of_bytes(const AnyExpr& input, const AnyExpr& edges, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, counts_of_levels(input, arguments) | AnyChain("running_sum"),
              [](Scope& scope) {
                const auto below = [&](const Value& edge) {
                  const Value value = in_f64(scope.read(1, edge, fold(scope.y(), scope.height(1)))[0]);
                  const Value levels = cast(clamp(ir::ceil(value) - scope.number(0, Scalar::f64), 0, 256), Scalar::i32);
                  return select(levels > 0, scope.read(0, clamp(levels - 1, 0, 255), scope.y())[0], 0);
                };
                return Pixel{max(below(scope.x() + 1) - below(scope.x()), 0)};
              });
  draft.add_input(edges);
  draft.add_number(lowest_of(input.shape().type));
  draft.resize({edges.shape().width - 1, input.shape().channels});
  return draft.finish();
}

AnyExpr histogram_edges(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr edges = edges_of(input.shape(), arguments);
  const Shape& shape = edges.shape();
  require_same_items("edges", shape, input.shape());
  if (shape.channels != 1 || shape.width < 2 || shape.width > max_bins + 1 ||
      (shape.height != 1 && shape.height != input.shape().channels)) {
    fail("expected 2 to {} edges, in one row or a row per channel, got {}", max_bins + 1, to_string(shape));
  }
  if (size_of(input.shape().type) == 1) return bins_of_bytes(input, edges, arguments);
  Draft draft(arguments.step(), Kind::histogram, input, bins_formula);
  draft.add_input(edges);
  return finish(draft, arguments, shape.width - 1, {Binning::search, search_turns(shape.width)});
}

std::vector<Descriptor> steps() {
  return {
      {"histogram",
       "i64 counts in equal half-open bins: a vector for one channel, else a row per channel.",
       {{"bins", "how many"},
        {"low", "where the first bin starts"},
        {"high", "where the last bin ends"},
        statistic_mask_parameter},
       {"nppiHistogramEven", "nppiEvenLevelsHost"},
       histogram},
      {"histogram_edges",
       "Likewise, with a half-open bin between each edge and the next.",
       {{"edges", "rising numbers or an array: one row, or a row per channel"}, statistic_mask_parameter},
       {"nppiHistogramRange"},
       histogram_edges},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
