// Where a random step's bits come from: Philox, which is a formula, or one of cuRAND's engines, which is stored.
#pragma once

#include "ops/draft.hpp"

namespace onepass::ops {

/// The two i32 halves of a fraction that is uniform in [0, 1).
struct RandomBits {
  Value high;
  Value low;
  /// Whether `low` is always 0.
  bool narrow = false;

  Value as_i64() const { return cast(high, Scalar::i64) * 0x1p32 + (cast(low, Scalar::i64) & 0xffffffff); }
};

/// How a formula finds its bits. It goes in the node's options.
struct EngineRef {
  enum class From : std::uint8_t { seed_number, seed_array, stored_bits };
  From from;
  /// Of the seed or of the bits, unless the seed is a number.
  u8 input;
  /// Of the offset; a seed that is a number follows.
  u8 slot;
};

/// A step's own parameters, between `seed` and the engine's others.
std::vector<Parameter> with_engine(std::vector<Parameter> parameters);
EngineRef add_engine(Draft& draft, const Arguments& arguments);
RandomBits draw(Scope& scope, EngineRef engine, int channel);

}  // namespace onepass::ops
