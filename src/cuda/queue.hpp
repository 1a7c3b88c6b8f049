#pragma once

#include "device/queue.hpp"

namespace onepass::cuda {

/// A new non-blocking CUDA stream.
std::shared_ptr<device::Queue> make_queue(int gpu);

}  // namespace onepass::cuda
