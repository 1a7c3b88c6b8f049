// Whether writing results into the caller's arrays could disturb what is still to be read.
#pragma once

#include "plan/plan.hpp"

namespace onepass::runtime {

/// May say yes for views that share no byte, but never the reverse.
bool overlap(const Array& first, const Array& second);

/// `arrays` has an entry per node.
bool clobbers_input(const plan::Plan& plan, const graph::Graph& graph, const std::vector<Array>& arrays, int result);

}  // namespace onepass::runtime
