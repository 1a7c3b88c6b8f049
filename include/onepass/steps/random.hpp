// Seeded random numbers in the input's shape and type: `zeros<float>(n) | random_normal(7)`. The input is not read.
//
// A seed is a number or an integer constant on the device. An element depends only on the seed and on its index plus
// `offset`, so another draw needs another seed, or an offset past the elements drawn so far.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

/// All but `philox` come from cuRAND.
enum class RandomEngine : std::uint8_t {
  philox,
  xorwow,
  mrg32k3a,
  mtgp32,
  mt19937,
  sobol32,
  scrambled_sobol32,
  sobol64,
  scrambled_sobol64
};

struct UniformOptions {
  Operand low = {};
  /// By default 1 for floats, and just above the largest value for integers.
  Operand high = {};
  i64 offset = 0;
  RandomEngine engine = RandomEngine::philox;
};

struct NormalOptions {
  double mean = 0;
  double stddev = 1;
  i64 offset = 0;
  RandomEngine engine = RandomEngine::philox;
};

struct PoissonOptions {
  double rate = 1;
  i64 offset = 0;
  RandomEngine engine = RandomEngine::philox;
};

namespace detail {
template <class Options>
PointStep drawn(std::string_view step, const Operand& seed, const Options& options, std::vector<Argument> arguments) {
  arguments.insert(arguments.end(), {{"seed", seed}, {"offset", options.offset}, {"engine", options.engine}});
  return PointStep(step, std::move(arguments));
}
}  // namespace detail

/// In [low, high).
inline PointStep random_uniform(const Operand& seed, const UniformOptions& options = {}) {
  return detail::drawn("random_uniform", seed, options, {{"low", options.low}, {"high", options.high}});
}
inline PointStep random_normal(const Operand& seed, const NormalOptions& options = {}) {
  return detail::drawn("random_normal", seed, options, {{"mean", options.mean}, {"stddev", options.stddev}});
}
/// `mean` and `stddev` are those of the logarithm.
inline PointStep random_lognormal(const Operand& seed, const NormalOptions& options = {}) {
  return detail::drawn("random_lognormal", seed, options, {{"mean", options.mean}, {"stddev", options.stddev}});
}
inline PointStep random_poisson(const Operand& seed, const PoissonOptions& options = {}) {
  return detail::drawn("random_poisson", seed, options, {{"rate", options.rate}});
}

}  // namespace onepass
