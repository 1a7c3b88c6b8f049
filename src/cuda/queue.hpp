// A CUDA stream as a queue.
#pragma once

#include "cuda/gpu.hpp"

namespace onepass::cuda {

std::shared_ptr<device::Queue> make_queue(Gpu& gpu);
std::shared_ptr<device::Queue> wrap_stream(Gpu& gpu, Handle stream);

}  // namespace onepass::cuda
