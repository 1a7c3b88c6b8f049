// The normal distribution from one uniform number, which keeps Sobol points evenly spread.
#pragma once

#include "ops/random/engines.hpp"

namespace onepass::ops {

/// The standard normal value below which the fraction `bits` of all values lie. An f32 uses 32 of the bits.
Value normal_quantile(const RandomBits& bits, Scalar real);

}  // namespace onepass::ops
