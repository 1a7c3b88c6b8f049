// Matching templates of bytes on the tensor cores.
#pragma once

#include "cuda/algorithm.hpp"

namespace onepass::cuda {

/// Whether the template has bytes, and its sums fit 32 bits.
bool suits_tensor_cores(const Shape& pattern);
void match_bytes(const plan::Call& call, Launcher& launcher);

}  // namespace onepass::cuda
