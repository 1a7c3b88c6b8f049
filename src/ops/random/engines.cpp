#include "ops/random/engines.hpp"

#include <limits>

#include "graph/random_bits.hpp"

namespace onepass::ops {
namespace {
using graph::CurandEngine;
using From = EngineRef::From;

constexpr std::array<std::string_view, 9> engine_names{"philox",           "xorwow",  "mrg32k3a",          "mtgp32",
                                                       "mt19937",          "sobol32", "scrambled_sobol32", "sobol64",
                                                       "scrambled_sobol64"};
/// In the order of the names after the first.
constexpr std::array curand_engines{
    CurandEngine::xorwow,  CurandEngine::mrg32k3a,          CurandEngine::mtgp32,  CurandEngine::mt19937,
    CurandEngine::sobol32, CurandEngine::scrambled_sobol32, CurandEngine::sobol64, CurandEngine::scrambled_sobol64};

constexpr i64 max_seed = std::numeric_limits<i64>::max();
constexpr i64 max_offset = i64{1} << 62;
constexpr i64 max_sobol_dimensions = 20000;

Value low_word(const Value& wide) { return cast(wide, Scalar::i32); }
Value high_word(const Value& wide) { return cast(wide >> 32, Scalar::i32); }

/// The unsigned product, which wraps into an i64's sign.
RandomBits times(const Value& word, i64 multiplier) {
  const Value product = (cast(word, Scalar::i64) & 0xffffffff) * multiplier;
  return {high_word(product), low_word(product)};
}

/// The first two words of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
RandomBits philox(const Value& seed, const Value& counter) {
  const Value zero = Value(0).like(low_word(counter));
  std::array words{low_word(counter), high_word(counter), zero, zero};
  for (i64 round = 0; round < 10; ++round) {
    const RandomBits first = times(words[0], 0xd2511f53);
    const RandomBits second = times(words[2], 0xcd9e8d57);
    words = {second.high ^ words[1] ^ low_word((seed & 0xffffffff) + round * 0x9e3779b9), second.low,
             first.high ^ words[3] ^ low_word((seed >> 32) + round * 0xbb67ae85), first.low};
  }
  return {words[0], words[1]};
}

Value pixel_index(Scope& scope) {
  if (!scope.format().batched) return scope.index();
  const Value pixels = scope.number(graph::width_slot, Scalar::i64) * scope.number(graph::height_slot, Scalar::i64);
  return cast(scope.item(), Scalar::i64) * pixels + scope.index();
}

AnyExpr stored_bits(Shape shape, const Arguments& arguments, CurandEngine engine, i64 offset) {
  const i64 seed = arguments.integer("seed", 0, max_seed);
  const bool wide = engine >= CurandEngine::sobol64;
  if (!has_offset(engine) && offset != 0) fail("a Mersenne Twister takes no offset, got {}", offset);
  if (is_quasirandom(engine)) {
    const i64 dimensions = shape.items * shape.channels * shape.height;
    if (seed != 0) fail("a Sobol engine has no seed, so expected seed to be 0, got {}", seed);
    if (dimensions > max_sobol_dimensions)
      fail("expected at most {} rows, one for each of Sobol's dimensions, got {}", max_sobol_dimensions, dimensions);
    if (!wide && offset + shape.width > i64{1} << 32) fail("a 32-bit Sobol engine has only 2^32 points");
  }
  shape.type = wide ? Type::i64 : Type::u32;
  shape.planar = true;
  shape.complex = false;
  graph::Node node{.shape = shape,
                   .step = arguments.step(),
                   .numbers = {static_cast<Number>(seed), static_cast<Number>(offset)},
                   .algorithm = graph::random_bits_algorithm};
  node.options.set(engine);
  return graph::make_opaque(std::move(node), {shape})[0];
}

}  // namespace

std::vector<Parameter> with_engine(std::vector<Parameter> parameters) {
  parameters.insert(parameters.begin(), {"seed", "an integer from 0, or for philox an integer constant; 0 for Sobol"});
  parameters.insert(parameters.end(), {{"offset", "the elements of the sequence to skip", "0"},
                                       {"engine", "all but philox come from cuRAND", "philox", engine_names}});
  return parameters;
}

EngineRef add_engine(Draft& draft, const Arguments& arguments) {
  const Shape& shape = draft.node.shape;
  const i64 offset = arguments.integer("offset", 0, max_offset);
  const auto add_input = [&](const AnyExpr& input) { return static_cast<u8>(draft.add_input(input)); };
  if (const int choice = arguments.choice<int>("engine"); choice != 0) {
    return {From::stored_bits, add_input(stored_bits(shape, arguments, curand_engines.at(choice - 1), offset)), 0};
  }
  const auto slot = static_cast<u8>(draft.add_number(offset));
  if (!arguments["seed"].array) {
    draft.add_number(arguments.integer("seed", 0, max_seed));
    return {From::seed_number, 0, slot};
  }
  const AnyExpr seed = arguments.array("seed");
  if (!is_integer(seed.shape().type) || seed.shape().elements() != 1 || seed.shape().batched)
    fail("expected seed to be one integer, got {}", to_string(seed.shape()));
  return {From::seed_array, add_input(seed), slot};
}

RandomBits draw(Scope& scope, EngineRef engine, int channel) {
  if (engine.from == From::stored_bits) {
    const Value bits = scope.read(engine.input)[channel];
    if (scope.format(engine.input).type == Type::i64) return {high_word(bits), low_word(bits)};
    return {low_word(bits), scope.constant(Scalar::i32, 0), true};
  }
  const Value seed = engine.from == From::seed_number ? scope.number(engine.slot + 1, Scalar::i64)
                                                      : cast(scope.read(engine.input, 0, 0)[0], Scalar::i64);
  return philox(seed,
                pixel_index(scope) * scope.format().channels + (scope.number(engine.slot, Scalar::i64) + channel));
}

}  // namespace onepass::ops
