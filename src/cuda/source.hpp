// A kernel's complete CUDA source. It holds structure only: no sizes, no user's numbers and no user's text.
#pragma once

#include <string>

#include "cuda/tiling.hpp"

namespace onepass::cuda {

inline constexpr const char* entry_point = "onepass_kernel";

/// What every kernel starts with.
std::string common_source();

std::string write_source(const plan::Kernel& kernel, const Tiling& tiling, Variant variant);

}  // namespace onepass::cuda
