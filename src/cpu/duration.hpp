// A rough idea of how long work takes on one core, from its sizes alone.
#pragma once

#include "cpu/compiled.hpp"

namespace onepass::cpu {

/// About what it takes to wake a thread and to hear back from it.
inline constexpr double hand_off_ns = 20'000;
/// To read or write a byte of an array.
inline constexpr double byte_ns = 0.015;

double estimate_ns(const Compiled& compiled, const device::Bindings& bindings);

}  // namespace onepass::cpu
