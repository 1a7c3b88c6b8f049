// Builds the nodes of a statistic, and checks the arguments that all statistics share.
#pragma once

#include "ops/statistics/totals.hpp"

namespace onepass::ops {

inline constexpr Parameter statistic_mask_parameter{"mask", "a one-channel u8 array; only pixels above 0 count",
                                                    "auto"};
inline constexpr Parameter other_parameter{"other", "an array like the input"};
inline constexpr std::array<std::string_view, 3> along_names{"all", "rows", "columns"};
inline constexpr Traits takes_complex{.complex = true};

/// `parameters`, then `mask` and `along`.
std::vector<Parameter> statistic_parameters(std::vector<Parameter> parameters = {});

/// The argument `mask`, checked against `input`; empty if there is none.
AnyExpr statistic_mask(const Shape& input, const Arguments& arguments);
/// The argument `other`, checked against `input`. With `may_be_real`, it need not be complex where the input is.
AnyExpr other_array(const Shape& input, const Arguments& arguments, bool may_be_real = false);
void require_elements(const Shape& shape);

class Reduction {
 public:
  Reduction(const AnyExpr& input, const Arguments& arguments, Statistic statistic);

  Along along() const { return spec_.along; }

  /// It becomes input 1.
  Reduction& with_other(bool may_be_real = false);
  Reduction& with_options(u8 mode, bool flag);
  Reduction& with_number(Number number);
  /// For a statistic that measures from `Totals::anchor`.
  Reduction& with_anchor();
  /// For a statistic that is undefined for no elements.
  Reduction& nonempty();
  /// A complex element gives one real value.
  Reduction& real_valued();

  AnyExpr finish(std::vector<graph::Part> parts);

 private:
  const Arguments& arguments_;
  Shape input_;
  Draft draft_;
  StatisticSpec spec_;
  bool anchored_ = false;
};

}  // namespace onepass::ops
