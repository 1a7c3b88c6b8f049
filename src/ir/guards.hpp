// The IR has no branches, so a select computes both sides. This analysis finds long stretches of code that only one
// side needs, such as the picture between a letterbox's bars, so that a back end can skip them.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

/// For each value, a condition without which nothing needs it, or `none`. Uniform values have no guard.
std::vector<Id> find_guards(const Program& program);

}  // namespace onepass::ir
