#pragma once

#include "recipe.hpp"

namespace onepass::test {

/// Makes the recipe simpler for as long as it still `fails`, which is asked at most `tries` times.
Recipe shrunk(Recipe recipe, const std::function<bool(const Recipe&)>& fails, int tries);

}  // namespace onepass::test
