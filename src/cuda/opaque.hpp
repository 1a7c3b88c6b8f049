// Runs an algorithm's launches on a GPU.
#pragma once

#include "cuda/gpu.hpp"

namespace onepass::cuda {

std::shared_ptr<device::Executable> make_opaque_executable(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel);

}  // namespace onepass::cuda
