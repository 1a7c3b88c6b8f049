// Norms, dot products, counts, and measures of how far two arrays are apart. All are per channel.
#pragma once

#include <onepass/steps/statistics.hpp>

namespace onepass {

enum class NormKind : std::uint8_t { l1, l2, l2_squared, inf };

/// Between a zero and another value, `strict` sees no crossing, `sign_bit` one if the sign bits differ, and `halves`
/// half of one.
enum class Crossing : std::uint8_t { strict, sign_bit, halves };

struct ErrorOptions {
  /// `norm_diff` then divides by the norm of `other`, and the others divide each error by the larger magnitude.
  bool relative = false;
  Operand mask = {};
};

struct DotOptions {
  /// Conjugates the input.
  bool conjugate = false;
  Operand mask = {};
};

struct PeakOptions {
  /// The range of the values: by default an integer type's, and 1 for floats.
  Operand peak = {};
  Operand mask = {};
};

namespace detail {
constexpr bool has_exact_products(Type type) { return is_integer(type) && type != Type::u32 && type != Type::i64; }

template <class Element>
using DotOf = typename WithParts<Element, std::conditional_t<has_exact_products(type_of<Element>), i64, f64>>::Result;
template <class>
using AlwaysI64 = i64;

template <Along along>
auto measure(std::string_view step, const Operand& mask, std::vector<Argument> arguments = {}) {
  return statistic<along, AlwaysF64>(step, mask, std::move(arguments));
}
}  // namespace detail

template <Along along = Along::all>
auto norm(NormKind kind = NormKind::l2, const StatisticOptions& options = {}) {
  return detail::measure<along>("norm", options.mask, {{"kind", kind}});
}

/// The difference is not saturated first.
template <Along along = Along::all>
auto norm_diff(const Operand& other, NormKind kind = NormKind::l2, const ErrorOptions& options = {}) {
  return detail::measure<along>("norm_diff", options.mask,
                                {{"other", other}, {"kind", kind}, {"relative", options.relative}});
}

/// An exact i64 for i32 and smaller integers, else an f64. Beside a complex input, `other` may be real.
template <Along along = Along::all>
auto dot(const Operand& other, const DotOptions& options = {}) {
  return detail::statistic<along, detail::DotOf>("dot", options.mask,
                                                 {{"other", other}, {"conjugate", options.conjugate}});
}

template <Along along = Along::all>
auto sum_log(const StatisticOptions& options = {}) {
  return detail::measure<along>("sum_log", options.mask);
}

/// Both bounds are included.
template <Along along = Along::all>
auto count_in_range(const Operand& low, const Operand& high, const StatisticOptions& options = {}) {
  return detail::statistic<along, detail::AlwaysI64>("count_in_range", options.mask, {{"low", low}, {"high", high}});
}

template <Along along = Along::all>
auto zero_crossings(Crossing rule = Crossing::strict, const StatisticOptions& options = {}) {
  return detail::measure<along>("zero_crossings", options.mask, {{"rule", rule}});
}

template <Along along = Along::all>
auto mean_error(const Operand& other, const ErrorOptions& options = {}) {
  return detail::measure<along>("mean_error", options.mask, {{"other", other}, {"relative", options.relative}});
}

template <Along along = Along::all>
auto max_error(const Operand& other, const ErrorOptions& options = {}) {
  return detail::measure<along>("max_error", options.mask, {{"other", other}, {"relative", options.relative}});
}

template <Along along = Along::all>
auto mse(const Operand& other, const StatisticOptions& options = {}) {
  return detail::measure<along>("mse", options.mask, {{"other", other}});
}

/// In decibels; infinite for equal arrays.
template <Along along = Along::all>
auto psnr(const Operand& other, const PeakOptions& options = {}) {
  return detail::measure<along>("psnr", options.mask, {{"other", other}, {"peak", options.peak}});
}

/// The universal quality index, over the whole image rather than windows.
template <Along along = Along::all>
auto quality_index(const Operand& other, const StatisticOptions& options = {}) {
  return detail::measure<along>("quality_index", options.mask, {{"other", other}});
}

/// The mean structural similarity of the 11x11 Gaussian windows that lie inside the image.
inline auto ssim(const Operand& other, const PeakOptions& options = {}) {
  return Chain<detail::ToStatistic<Along::all, detail::AlwaysF64>>(
      "ssim", {{"other", other}, {"peak", options.peak}, {"mask", options.mask}});
}

/// The same, of the means of square blocks that bring the shorter side to about 256.
inline auto shrunk_ssim(const Operand& other, const PeakOptions& options = {}) {
  return Chain<detail::ToStatistic<Along::all, detail::AlwaysF64>>(
      "shrunk_ssim", {{"other", other}, {"peak", options.peak}, {"mask", options.mask}});
}

/// Over a scale for each weight, each half the size of the last; by default five.
inline auto ms_ssim(const Operand& other, const PeakOptions& options = {}, const Operand& weights = {}) {
  return Chain<detail::ToStatistic<Along::all, detail::AlwaysF64>>(
      "ms_ssim", {{"other", other}, {"weights", weights}, {"peak", options.peak}, {"mask", options.mask}});
}

}  // namespace onepass
