// Steps that measure an image and use the result, with no trip to the host. Each channel is treated alone.
#pragma once

#include <onepass/steps/statistics.hpp>

namespace onepass {

struct ContrastOptions {
  /// By default the ends of an integer type's range, and 0 and 1 for floats.
  Operand low = {};
  Operand high = {};
  /// The pixels that are measured. All are changed.
  Operand mask = {};
};

/// Stretches the values so that the least becomes `low` and the greatest `high`.
inline PointStep auto_contrast(const ContrastOptions& options = {}) {
  return PointStep("auto_contrast", {{"low", options.low}, {"high", options.high}, {"mask", options.mask}});
}

/// Histogram equalisation of 8- and 16-bit integers.
inline PointStep equalize(const StatisticOptions& options = {}) {
  return PointStep("equalize", {{"mask", options.mask}});
}

/// Otsu's threshold, as a constant: `image | compare(image | otsu(), When::greater)` is the bright class.
inline auto otsu(const StatisticOptions& options = {}) {
  return Chain<detail::ToStatistic<Along::all, detail::OrderedOf>>("otsu", {{"mask", options.mask}});
}

}  // namespace onepass
