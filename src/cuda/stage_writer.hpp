// One stage as a struct that the skeletons call: `begin` once, `fetch` and `compute` for each run, and `end`.
#pragma once

#include <string>

#include "cuda/tiling.hpp"

namespace onepass::cuda {

std::string write_stage(const plan::Kernel& kernel, const Tiling& tiling, Variant variant, std::size_t stage);

}  // namespace onepass::cuda
