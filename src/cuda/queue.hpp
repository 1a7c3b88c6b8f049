// A CUDA stream as a queue.
#pragma once

#include "cuda/gpu.hpp"

namespace onepass::cuda {

std::shared_ptr<device::Queue> make_queue(Gpu& gpu);
std::shared_ptr<device::Queue> wrap_stream(Gpu& gpu, Handle stream);

/// Gives `work` that many queues, which run side by side after what `queue` holds, and before what it gets next.
void fork_and_join(device::Queue& queue, int lanes, const std::function<void(std::span<device::Queue* const>)>& work);

}  // namespace onepass::cuda
