// The text that every opaque filter's kernels start with.
#pragma once

#include <fmt/core.h>

#include "base/shape.hpp"
#include "cuda/algorithm.hpp"
#include "texts/filter_common.hpp"
#include "texts/slide_rules.hpp"

namespace onepass::cuda {

inline std::string filter_definitions(const Format& input, Border border) {
  return fmt::format("{}using Element = {};\nconstexpr int border = {}, channels = {};\n{}", texts::slide_rules,
                     name_of(input.type), static_cast<int>(border), input.channels / plane_count(input),
                     texts::filter_common);
}

}  // namespace onepass::cuda
