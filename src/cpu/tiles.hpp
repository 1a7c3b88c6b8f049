// Cuts a kernel's work into tiles and spreads them over the threads.
#pragma once

#include "cpu/worker.hpp"

namespace onepass::cpu {

void run_tiles(const Compiled& compiled, device::Bindings bindings);

}  // namespace onepass::cpu
