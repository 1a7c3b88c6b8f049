// Norms, dot products, and the measures of how far two arrays are apart.
#include <numbers>
#include <onepass/steps/measures.hpp>

#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/statistics/peak.hpp"
#include "ops/statistics/reduction.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {
namespace {

Value sum_of_squares(Totals& totals, Element element) {
  if (!is_small_integer(totals.type())) return totals.real_sum(squared_magnitude(element));
  const auto squares = [&](const Value& part) { return in_f64(sum_of_products(totals, abs(part), abs(part))); };
  const Value first = squares(element[0]);
  return element.size() == 1 ? first : first + squares(element[1]);
}

Value norm_of(Totals& totals, Element element, NormKind kind) {
  if (kind == NormKind::l2_squared) return sum_of_squares(totals, element);
  if (kind == NormKind::l2) return sqrt(sum_of_squares(totals, element));
  if (element.size() == 2) {
    const Value squared = squared_magnitude(element);
    return kind == NormKind::l1 ? totals.real_sum(sqrt(squared)) : sqrt(totals.peak(squared));
  }
  const Value magnitude = abs(is_real(element[0].type()) ? element[0] : in_f64(element[0]));
  return in_f64(kind == NormKind::l1 ? sum_of(totals, magnitude) : totals.peak(magnitude));
}

Pixel norms_of(Totals& totals, const Pixel& pixel, NormKind kind) {
  return per_element(pixel, totals.format(), [&](Element element) { return norm_of(totals, element, kind); });
}

NormKind chosen_norm(const Totals& totals) { return static_cast<NormKind>(totals.spec().mode); }

Pixel norms(Totals& totals) { return norms_of(totals, totals.read(0), chosen_norm(totals)); }

AnyExpr norm(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, norms)
      .with_options(arguments.choice<u8>("kind"), false)
      .real_valued()
      .finish({{"norm", Type::f64}});
}

/// Equal arrays are no distance apart, even relative to zeros.
Value relative_to(const Value& distance, const Value& scale) { return select(equal(distance, 0), 0, distance / scale); }

Pixel norms_of_differences(Totals& totals) {
  Pixel distances = norms_of(totals, differences(totals), chosen_norm(totals));
  if (!totals.spec().flag) return distances;
  const Pixel scales = norms_of(totals, totals.read(1), chosen_norm(totals));
  return per_channel(std::ssize(scales), [&](int c) { return relative_to(distances[c], scales[c]); });
}

AnyExpr norm_diff(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, norms_of_differences)
      .with_other()
      .with_options(arguments.choice<u8>("kind"), arguments.choice<bool>("relative"))
      .real_valued()
      .finish({{"norm", Type::f64}});
}

Pixel averaged(Totals& totals, Pixel sums) {
  for (Value& sum : sums) sum = sum / in_f64(totals.count());
  return sums;
}

/// Each element's error, over the larger of the two magnitudes.
Pixel relative_errors(Totals& totals) {
  const auto magnitudes = [&](const Pixel& pixel) {
    return per_element(pixel, totals.format(), [&](Element element) {
      if (element.size() == 2) return sqrt(squared_magnitude(element));
      return abs(is_small_integer(totals.type()) ? element[0] : in_f64(element[0]));
    });
  };
  const Pixel errors = magnitudes(differences(totals));
  const Pixel a = magnitudes(totals.read(0));
  const Pixel b = magnitudes(totals.read(1));
  // A whole magnitude below 1 is 0, and then so is the error.
  const bool whole = is_small_integer(totals.type()) && !totals.format().complex;
  return per_channel(std::ssize(errors), [&](int c) {
    return whole ? errors[c] / max(max(a[c], b[c]), 1) : relative_to(errors[c], max(a[c], b[c]));
  });
}

/// The f32 ratio of two bytes is a multiple of 2^-31. As two small whole numbers it adds up quicker than in f64.
Value sum_of_byte_ratios(Totals& totals, const Value& ratio) {
  const Value high = round(assume(ratio * 0x1p15, 0, 0x1p16));
  const Value low = assume(fma(high, -0x1p16, ratio * 0x1p31), -0x1p15, 0x1p15);
  return in_f64(totals.exact_sum(high)) * 0x1p-15 + in_f64(totals.exact_sum(low)) * 0x1p-31;
}

Pixel mean_errors(Totals& totals) {
  if (!totals.spec().flag) return averaged(totals, norms_of(totals, differences(totals), NormKind::l1));
  Pixel errors = relative_errors(totals);
  const bool bytes = size_of(totals.type()) == 1 && !totals.format().complex;
  for (Value& error : errors) error = bytes ? sum_of_byte_ratios(totals, error) : totals.real_sum(error);
  return averaged(totals, errors);
}

Pixel max_errors(Totals& totals) {
  if (!totals.spec().flag) return norms_of(totals, differences(totals), NormKind::inf);
  Pixel errors = relative_errors(totals);
  for (Value& error : errors) error = in_f64(totals.peak(error));
  return errors;
}

template <bool mean>
AnyExpr error(const AnyExpr& input, const Arguments& arguments) {
  Reduction reduction(input, arguments, mean ? mean_errors : max_errors);
  if (mean) reduction.nonempty();
  return reduction.with_other()
      .with_options(0, arguments.choice<bool>("relative"))
      .real_valued()
      .finish({{"error", Type::f64}});
}

Pixel mean_squared_errors(Totals& totals) {
  return averaged(totals, norms_of(totals, differences(totals), NormKind::l2_squared));
}

AnyExpr mse(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, mean_squared_errors)
      .with_other()
      .nonempty()
      .real_valued()
      .finish({{"mse", Type::f64}});
}

Pixel decibels(Totals& totals) {
  Pixel errors = mean_squared_errors(totals);
  for (Value& error : errors) error = ir::log(totals.number() * totals.number() / error) * (10 / std::numbers::ln10);
  return errors;
}

AnyExpr psnr(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, decibels)
      .with_other()
      .with_number(peak_of(input.shape().type, arguments))
      .nonempty()
      .finish({{"psnr", Type::f64}});
}

Type dot_type(Type type) { return detail::has_exact_products(type) ? Type::i64 : Type::f64; }

Pixel dot_products(Totals& totals) {
  const Type type = dot_type(totals.type());
  const Pixel a = totals.read(0);
  const Pixel b = totals.read(1);
  const auto products = [&](int first, int second) {
    const Value total = totals.type() == Type::i32
                            ? totals.exact_sum(cast(a[first], Scalar::i64) * cast(b[second], Scalar::i64))
                            : sum_of_products(totals, a[first], b[second]);
    return is_integer(type) ? cast(total, Scalar::i128) : total;
  };
  return per_channel(totals.format().channels, [&](int c) {
    if (!totals.format().complex) return to_element(products(c, c), type);
    const bool imaginary = c % 2 == 1;
    const bool conjugate = totals.spec().flag;
    if (!totals.format(1).complex) {
      const Value total = products(c, c / 2);
      return to_element(imaginary && conjugate ? 0 - total : total, type);
    }
    const Value with_real = products(c & ~1, c);
    const Value with_imaginary = products(c | 1, c ^ 1);
    return to_element(imaginary != conjugate ? with_real + with_imaginary : with_real - with_imaginary, type);
  });
}

AnyExpr dot(const AnyExpr& input, const Arguments& arguments) {
  return Reduction(input, arguments, dot_products)
      .with_other(true)
      .with_options(0, arguments.choice<bool>("conjugate"))
      .finish({{"dot", dot_type(input.shape().type)}});
}

constexpr std::array<std::string_view, 4> norm_kind_names{"l1", "l2", "l2_squared", "inf"};

std::vector<Descriptor> steps() {
  const Parameter kind{"kind", "which norm", "l2", norm_kind_names};
  const std::vector<Parameter> error_parameters = statistic_parameters(
      {other_parameter, {"relative", "whether to divide each error by the larger magnitude", "false", flag_names}});
  return {
      {"norm",
       "A norm per channel.",
       statistic_parameters({kind}),
       {"nppiNorm_Inf", "nppiNorm_L1", "nppiNorm_L2", "nppsNorm_Inf", "nppsNorm_L1", "nppsNorm_L2", "nppsNorm_L2Sqr"},
       norm,
       takes_complex},
      {"norm_diff",
       "A norm of the difference of two arrays, which is not saturated first.",
       statistic_parameters(
           {other_parameter, kind, {"relative", "whether to divide by the norm of other", "false", flag_names}}),
       {"nppiNormDiff_Inf", "nppiNormDiff_L1", "nppiNormDiff_L2", "nppiNormRel_Inf", "nppiNormRel_L1", "nppiNormRel_L2",
        "nppsNormDiff_Inf", "nppsNormDiff_L1", "nppsNormDiff_L2", "nppsNormDiff_L2Sqr"},
       norm_diff,
       takes_complex},
      {"mean_error",
       "The mean absolute difference of two arrays.",
       error_parameters,
       {"nppiAverageError", "nppiAverageRelativeError", "nppsAverageError", "nppsAverageRelativeError"},
       error<true>,
       takes_complex},
      {"max_error",
       "The largest absolute difference of two arrays.",
       error_parameters,
       {"nppiMaximumError", "nppiMaximumRelativeError", "nppsMaximumError", "nppsMaximumRelativeError"},
       error<false>,
       takes_complex},
      {"mse", "The mean squared error.", statistic_parameters({other_parameter}), {"nppiMSE"}, mse, takes_complex},
      {"psnr",
       "The peak signal-to-noise ratio, in decibels.",
       statistic_parameters({other_parameter, peak_parameter}),
       {"nppiPSNR"},
       psnr},
      {"dot",
       "The sum of the products per channel: an exact i64 for i32 and smaller integers, else an f64.",
       statistic_parameters({{"other", "an array like the input; beside a complex input it may be real"},
                             {"conjugate", "whether to conjugate the input", "false", flag_names}}),
       {"nppiDotProd", "nppsDotProd"},
       dot,
       takes_complex},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
