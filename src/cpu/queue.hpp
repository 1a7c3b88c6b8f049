// The CPU as a device: a stream is a thread that runs its work in order.
#pragma once

#include <string>

#include "device/queue.hpp"

namespace onepass::cpu {

device::Backend& backend();

/// The threads and the instruction set in use.
std::string description();

}  // namespace onepass::cpu
