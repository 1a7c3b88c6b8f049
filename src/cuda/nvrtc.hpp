// Source to machine code, through NVRTC and the disk cache. This needs no GPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace onepass::cuda {

/// Throws if NVRTC is not installed, saying how to install it, or is too old for such a GPU.
void require_compiler(int architecture = 75);

/// `architecture` is 90 for sm_90.
std::vector<std::byte> compile(const std::string& source, int architecture);

/// How often `compile` has been called, whether or not the disk cache answered.
std::int64_t kernels_compiled();

}  // namespace onepass::cuda
