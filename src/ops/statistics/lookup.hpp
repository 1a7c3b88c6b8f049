// Tables that are made and searched on the device.
#pragma once

#include <bit>

#include "base/element.hpp"
#include "ops/draft.hpp"
#include "ops/statistics/terms.hpp"

namespace onepass::ops {

/// A map that is stored, rather than recomputed for each pixel that looks it up: a loop of no turns ends fusion.
inline Draft draft_lookup_table(const AnyExpr& input, graph::Formula formula) {
  Draft draft({}, Kind::loop, input, formula);
  draft.node.before = draft.node.body = [](Scope& scope) { return Pixel{scope.constant(Scalar::i32, 0)}; };
  return draft;
}

/// A bin for each value of the type, in a row per channel.
inline AnyExpr counts_of_levels(const AnyExpr& input, const Arguments& arguments) {
  const Type type = input.shape().type;
  if (!is_small_integer(type)) fail("expected 8- or 16-bit integers, got {}; convert first", to_string(input.shape()));
  return input | AnyChain("histogram", {{"bins", highest_of(type) - lowest_of(type) + 1},
                                        {"low", lowest_of(type)},
                                        {"high", highest_of(type) + 1},
                                        {"mask", arguments["mask"]}});
}

inline u8 search_turns(i64 length) { return static_cast<u8>(std::bit_width(static_cast<std::uint64_t>(length))); }

/// In a row of `input` that never falls, how many entries are at most `value`, as an i32. NaN gives 0.
inline Value entries_up_to(Scope& scope, int input, const Value& row, const Value& value, int turns) {
  const Value length = scope.width(input);
  Value count = scope.constant(Scalar::i32, 0);
  for (int turn = turns - 1; turn >= 0; --turn) {
    const Value tried = min(count + (1 << turn), length);
    count = select(cast(scope.read(input, tried - 1, row)[0], value.type()) <= value, tried, count);
  }
  return count;
}

}  // namespace onepass::ops
