// A kernel on a GPU: compiles each variant when it is first needed.
#pragma once

#include "cuda/gpu.hpp"
#include "device/queue.hpp"

namespace onepass::cuda {

std::shared_ptr<device::Executable> make_executable(Gpu& gpu, std::shared_ptr<const plan::Kernel> kernel);

}  // namespace onepass::cuda
