#pragma once

#include "recipe.hpp"

namespace onepass::test {

/// Runs the recipe on `stream`, and compares it with the CPU's unfused results from dense arrays. Empty if all is well.
std::string fault_in(const Recipe& recipe, const Stream& stream);

}  // namespace onepass::test
