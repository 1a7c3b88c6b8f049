// Random recipes. They start from the cases in bench/cases, so a step joins in once it has a case.
#pragma once

#include "recipe.hpp"

namespace onepass::test {

/// Holds the step whose place in `descriptors()` is `seed` modulo their count, and a few more.
Recipe draw_recipe(u32 seed, int most_cases = 8);

}  // namespace onepass::test
