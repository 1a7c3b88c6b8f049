// Each distribution turns one uniform fraction into one element, so every engine serves every distribution.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/cache.hpp"
#include "base/element.hpp"
#include "base/math.hpp"
#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/random/normal_quantile.hpp"

namespace onepass::ops {
namespace {

struct Spec {
  EngineRef engine;
  /// For Poisson: the halvings that find a place in its table.
  u8 halvings = 0;
};

/// Integers beyond this are not all f64 values.
constexpr i64 max_whole = i64{1} << 53;
constexpr double max_rate = 1e9;

template <Value (*element)(Scope&, const RandomBits&)>
Pixel formula(Scope& scope) {
  return per_channel(scope.format().channels, [&](int c) {
    return to_element(element(scope, draw(scope, scope.options<Spec>().engine, c)), scope.format().type);
  });
}

/// As many of the top bits as the float holds.
Value fraction(const RandomBits& bits, Scalar real) {
  if (real == Scalar::f32) return cast(bits.high >> 8 & 0xffffff, real) * 0x1p-24;
  return cast(bits.as_i64() >> 11 & (max_whole - 1), real) * 0x1p-53;
}

Value uniform_element(Scope& scope, const RandomBits& bits) {
  const Type type = scope.format().type;
  const Scalar real = is_integer(type) ? Scalar::f64 : ir::real_of(type);
  const Value low = scope.number(0, real);
  const Value high = scope.number(1, real);
  if (is_integer(type)) return low + floor(fraction(bits, real) * (high - low));
  const Value rounded = to_element(fma(fraction(bits, real), high - low, low), type);
  return select(rounded < high, rounded, low);
}

Number rounded_to(Type type, Number value) {
  std::array<std::byte, sizeof(f64)> element{};
  write_element(type, value, element.data());
  return read_element(type, element.data());
}

AnyExpr uniform(const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  const auto bound = [&](std::string_view name, Number fallback) -> Number {
    if (!arguments.has(name)) return fallback;
    if (!is_integer(type)) return rounded_to(type, arguments.real(name));
    return arguments.integer(name, std::max<Number>(lowest_of(type), -max_whole),
                             std::min<Number>(highest_of(type) + 1, max_whole));
  };
  const Number low = bound("low", 0);
  const Number high = bound("high", is_integer(type) ? std::min<Number>(highest_of(type) + 1, max_whole) : 1);
  if (!(low < high) || !std::isfinite(rounded_to(size_of(type) == 8 ? Type::f64 : Type::f32, high - low))) {
    fail("expected low below high, a finite distance apart as {} values; got {} and {}", name_of(type),
         static_cast<double>(low), static_cast<double>(high));
  }
  Draft draft(arguments.step(), Kind::map, input, formula<uniform_element>);
  draft.node.numbers = {low, high};
  return draft.finish(Spec{add_engine(draft, arguments)});
}

Value normal_element(Scope& scope, const RandomBits& bits) {
  const Scalar real = ir::real_of(scope.format().type);
  return fma(normal_quantile(bits, real), scope.number(1, real), scope.number(0, real));
}

Value lognormal_element(Scope& scope, const RandomBits& bits) { return ir::exp(normal_element(scope, bits)); }

template <auto element>
AnyExpr from_normal(const AnyExpr& input, const Arguments& arguments) {
  const double stddev = arguments.real("stddev");
  if (stddev < 0) fail("expected a stddev of at least 0, got {}", stddev);
  Draft draft(arguments.step(), Kind::map, input, formula<element>);
  draft.node.numbers = {arguments.real("mean"), stddev};
  return draft.finish(Spec{add_engine(draft, arguments)});
}

/// The counts outside these have less chance together than the least fraction.
std::pair<i64, i64> likely_counts(double rate) {
  const double reach = 9 * std::sqrt(rate);
  return {static_cast<i64>(std::max(rate - reach, 0.0)), static_cast<i64>(rate + reach) + 30};
}

/// For each likely count, the chance of a smaller one.
std::shared_ptr<const graph::Table> poisson_table(double rate) {
  constexpr std::size_t capacity = 16 << 20;
  static auto& tables = *new Cache<const graph::Table>(capacity);
  const auto make = [&] {
    const auto [least, most] = likely_counts(rate);
    const auto mode = static_cast<i64>(rate);
    std::vector<Number> weights(most - least + 1, 1);
    for (i64 k = mode + 1; k <= most; ++k) weights[k - least] = weights[k - least - 1] * rate / k;
    for (i64 k = mode; k > least; --k) weights[k - least - 1] = weights[k - least] * k / rate;
    const Number total = std::accumulate(weights.begin(), weights.end(), Number{0});
    std::exclusive_scan(weights.begin(), weights.end(), weights.begin(), Number{0});
    std::vector<double> chances(weights.size());
    std::ranges::transform(weights, chances.begin(), [&](Number below) { return static_cast<double>(below / total); });
    return std::make_shared<const graph::Table>(Type::f64, Size{std::ssize(chances), 1}, chances);
  };
  return tables.find(fmt::format("{}", rate), make, [](const graph::Table& table) { return table.shape().bytes(); });
}

/// The last entry of the table that is not above the fraction, found by halving.
Value poisson_element(Scope& scope, const RandomBits& bits) {
  constexpr int table = 1;
  const Value chance = fraction(bits, Scalar::f64);
  Value found = scope.constant(Scalar::i32, 0);
  for (int step = 1 << scope.options<Spec>().halvings >> 1; step > 0; step >>= 1) {
    const Value probe = min(found + step, scope.width(table) - 1);
    found = select(scope.read(table, probe, 0)[0] <= chance, probe, found);
  }
  return found + assume(scope.number(0, Scalar::i32), 0, max_rate);
}

AnyExpr poisson(const AnyExpr& input, const Arguments& arguments) {
  const double rate = arguments.real("rate");
  if (rate < 0 || rate > max_rate) fail("expected a rate from 0 to {}, got {}", max_rate, rate);
  const auto [least, most] = likely_counts(rate);
  Draft draft(arguments.step(), Kind::map, input, formula<poisson_element>);
  draft.add_input(graph::make_expr(poisson_table(rate)));
  draft.add_number(least);
  // In steps of three, so that few rates need a kernel of their own.
  const i64 halvings = round_up(std::bit_width(static_cast<u32>(most - least)), 3);
  return draft.finish(Spec{add_engine(draft, arguments), static_cast<u8>(halvings)});
}

std::vector<Descriptor> steps() {
  return {
      {"random_uniform",
       "Uniform random numbers in [low, high), in the input's shape and type.",
       with_engine({{"low", "the least value", "0"},
                    {"high", "by default 1 for floats, and just above the largest value for integers", "auto"}}),
       {},
       uniform,
       {.complex = true}},
      {"random_normal",
       "Normal random numbers, in the input's shape and type.",
       with_engine({{"mean", "of the numbers", "0"}, {"stddev", "of the numbers", "1"}}),
       {},
       from_normal<normal_element>,
       {.complex = true}},
      {"random_lognormal",
       "Random numbers whose logarithm is normal, in the input's shape and type.",
       with_engine({{"mean", "of the logarithm", "0"}, {"stddev", "of the logarithm", "1"}}),
       {},
       from_normal<lognormal_element>},
      {"random_poisson",
       "Poisson counts, in the input's shape and type.",
       with_engine({{"rate", "the mean count, at most 1e9", "1"}}),
       {},
       poisson},
  };
}

const Family family("Random numbers", steps);

}  // namespace
}  // namespace onepass::ops
