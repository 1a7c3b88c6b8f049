// Whether writing results into the caller's arrays could disturb what is still to be read.
#pragma once

#include "plan/plan.hpp"

namespace onepass::runtime {

/// May say yes for views that share no byte, but never the reverse.
bool overlap(const Array& first, const Array& second);

/// The addresses from the array's lowest byte to just past its highest.
std::pair<i64, i64> extent_of(const Array& array);

/// Whether two of its elements may share memory, as in a broadcast view.
bool repeats_elements(const Array& array);

/// Whether some kernel cannot take gaps or negative strides for this node.
bool needs_regular_array(const plan::Plan& plan, int node);

/// `arrays` has an entry per node.
bool clobbers_input(const plan::Plan& plan, const graph::Graph& graph, const std::vector<Array>& arrays, int result);

}  // namespace onepass::runtime
