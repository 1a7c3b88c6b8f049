// A kernel's complete CUDA source. It holds structure only: no sizes, no user's numbers and no user's text.
#pragma once

#include <string>

#include "cuda/tiling.hpp"

namespace onepass::cuda {

inline constexpr const char* entry_point = "onepass_kernel";

/// What every kernel starts with. Unless `huge`, an offset within an item must fit in 32 bits.
std::string common_source(bool huge = true);

std::string write_source(const plan::Kernel& kernel, const Tiling& tiling, Variant variant);

}  // namespace onepass::cuda
