// A statistic of each row or each column.
#pragma once

#include "ops/statistics/totals.hpp"

namespace onepass::ops {

/// `node` holds the statistic's inputs, its number and the channels of its results.
AnyExpr reduce_lines(graph::Node node, StatisticSpec spec, const std::vector<graph::Part>& parts);

}  // namespace onepass::ops
