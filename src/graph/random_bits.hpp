// The opaque node that draws bits from one of cuRAND's engines.
#pragma once

#include <string_view>

namespace onepass::graph {

/// It has no input, and one dense output of u32, or of i64 for a 64-bit engine. Its numbers are the seed and the
/// offset.
inline constexpr std::string_view random_bits_algorithm = "random_bits";

/// Its options: cuRAND's own number for the engine.
enum class CurandEngine : int {
  xorwow = 101,
  mrg32k3a = 121,
  mtgp32 = 141,
  mt19937 = 142,
  sobol32 = 201,
  scrambled_sobol32 = 202,
  sobol64 = 203,
  scrambled_sobol64 = 204
};

/// Such an engine has no seed, and gives a dimension of its points in each row.
constexpr bool is_quasirandom(CurandEngine engine) { return engine >= CurandEngine::sobol32; }
constexpr bool has_offset(CurandEngine engine) {
  return engine != CurandEngine::mtgp32 && engine != CurandEngine::mt19937;
}

}  // namespace onepass::graph
