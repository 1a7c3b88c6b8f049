#pragma once

#include <string>

#include "device/queue.hpp"

namespace onepass::cpu {

std::shared_ptr<device::Queue> make_queue();

/// The threads and the instruction set in use.
std::string description();

}  // namespace onepass::cpu
