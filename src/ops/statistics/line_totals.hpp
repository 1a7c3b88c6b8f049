// The totals of one row or column. Between kernels they are the i64 channels of a pixel, and all zeros for no terms.
#pragma once

#include "ops/statistics/totals.hpp"

namespace onepass::ops {

struct LineTotal {
  enum class Kind : std::uint8_t { sum, least, greatest };
  Kind kind;
  Value value;
  /// For an extreme: its index plus 1, or 0 if there is none.
  Value place = {};
};

using LineTotals = std::vector<LineTotal>;

/// What element `index` of a line contributes, which is nothing unless it is `present`.
LineTotals terms_at(Scope& scope, const Value& line, const Value& index, const Value& present);
LineTotals unpack_totals(Scope& scope, const Value& line, const Pixel& packed);
Pixel pack_totals(const LineTotals& totals);
LineTotals merged(LineTotals first, const LineTotals& second);

/// The statistic's parts, from a whole line's totals.
Pixel line_results(Scope& scope, const Value& line, const Pixel& packed);

/// How many channels the totals of this node's statistic take.
int packed_channels(const graph::Node& node);

}  // namespace onepass::ops
