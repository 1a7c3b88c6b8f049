// Sums, means, deviations, and the quality index built on them.
#include <limits>

#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {

Pixel totals_of_channels(Totals& totals) {
  Pixel pixel = totals.read(0);
  for (Value& value : pixel) value = is_integer(totals.type()) ? totals.exact_sum(value) : totals.real_sum(value);
  return pixel;
}

Pixel sums(Totals& totals) {
  return to_elements(totals_of_channels(totals), is_integer(totals.type()) ? Type::i64 : Type::f64);
}

AnyExpr sum(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, sums).finish({{"sum", is_integer(input.shape().type) ? Type::i64 : Type::f64}});
}

Pixel means(Totals& totals) {
  Pixel pixel = totals_of_channels(totals);
  for (Value& total : pixel) total = in_f64(total) / in_f64(totals.count());
  return pixel;
}

AnyExpr mean(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, means).nonempty().finish({{"mean", Type::f64}});
}

Pixel sums_of_logarithms(Totals& totals) {
  Pixel pixel = totals.read(0);
  for (Value& value : pixel) value = totals.real_sum(ir::log(cast(value, ir::real_of(totals.type()))));
  return pixel;
}

AnyExpr sum_log(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, sums_of_logarithms).finish({{"sum", Type::f64}});
}

/// One channel of an input. Unless its sums are exact, it is measured from one of its own values, so that a large mean
/// does not swamp a small deviation.
struct Variable {
  Value term;
  Value sum;
  Value mean;
};

Variable variable(Totals& totals, int input, int channel) {
  const Value value = totals.read(input)[channel];
  const Value count = in_f64(totals.count());
  if (is_small_integer(totals.type())) {
    const Value total = totals.exact_sum(value);
    return {value, total, in_f64(total) / count};
  }
  const Value anchor = in_f64(totals.anchor(input)[channel]);
  const Value shift = select(abs(anchor) < std::numeric_limits<double>::infinity(), anchor, 0);
  const Value term = in_f64(value) - shift;
  const Value total = totals.real_sum(term);
  return {term, total, total / count + shift};
}

Value covariance(Totals& totals, const Variable& a, const Variable& b) {
  const Value products = sum_of_products(totals, a.term, b.term);
  const Value n = in_f64(totals.count());
  if (is_real(products.type())) return products / n - (a.sum / n) * (b.sum / n);
  const auto wide = [](const Value& value) { return cast(value, Scalar::i128); };
  return in_f64(wide(totals.count()) * wide(products) - wide(a.sum) * wide(b.sum)) / (n * n);
}

Value variance(Totals& totals, const Variable& a) {
  const Value estimate = covariance(totals, a, a);
  return select(estimate < 0, 0, estimate);
}

Reduction& centred(Reduction& reduction, Type type) {
  return is_small_integer(type) ? reduction.nonempty() : reduction.with_anchor();
}

Pixel means_and_deviations(Totals& totals) {
  const std::size_t channels = totals.format().channels;
  Pixel parts(2 * channels);
  for (std::size_t c = 0; c < channels; ++c) {
    const Variable values = variable(totals, 0, static_cast<int>(c));
    parts[c] = values.mean;
    parts[channels + c] = sqrt(variance(totals, values));
  }
  return parts;
}

AnyExpr mean_stddev(const AnyExpr& input, const Arguments& arguments) {
  Reduction reduction(input, arguments, means_and_deviations);
  return centred(reduction, input.shape().type).finish({{"mean", Type::f64}, {"stddev", Type::f64}});
}

Pixel quality_indices(Totals& totals) {
  const auto agreement = [](const Value& product, const Value& squares) {
    return select(equal(squares, 0), 1, 2 * product / squares);
  };
  return per_channel(totals.format().channels, [&](int c) {
    const Variable a = variable(totals, 0, c);
    const Variable b = variable(totals, 1, c);
    const Value variance_of_a = variance(totals, a);
    const Value variances = variance_of_a + variance(totals, b);
    return agreement(covariance(totals, a, b), variances) *
           agreement(a.mean * b.mean, a.mean * a.mean + b.mean * b.mean);
  });
}

AnyExpr quality_index(const AnyExpr& input, const Arguments& arguments) {
  Reduction reduction(input, arguments, quality_indices);
  return centred(reduction.with_other(), input.shape().type).finish({{"quality", Type::f64}});
}

std::vector<Descriptor> steps() {
  return {
      {"sum",
       "The sum per channel: an exact i64 for integers, and an f64 for floats.",
       statistic_parameters(),
       {"nppiSum", "nppsSum"},
       sum,
       takes_complex},
      {"mean", "The mean per channel.", statistic_parameters(), {"nppiMean", "nppsMean"}, mean, takes_complex},
      {"sum_log", "The sum of the natural logarithms.", statistic_parameters(), {"nppsSumLn"}, sum_log},
      {"mean_stddev",
       "The mean and the standard deviation (dividing by N) per channel: mean, stddev.",
       statistic_parameters(),
       {"nppiMean_StdDev", "nppsStdDev", "nppsMeanStdDev"},
       mean_stddev},
      {"quality_index",
       "The universal quality index of two whole images, from -1 to 1.",
       statistic_parameters({other_parameter}),
       {"nppiQualityIndex"},
       quality_index},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
