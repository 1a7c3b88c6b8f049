// Tables that a formula indexes, and finding a value's place among a table's levels.
#pragma once

#include "ops/operands.hpp"

namespace onepass::ops {

inline constexpr i64 max_table_entries = i64{1} << 24;

/// The argument's array, or its numbers as a table of `type`, which each device then keeps.
AnyExpr table_of(const Arguments& arguments, std::string_view name, Type type);

/// Adds a table with one row for all channels, or with a row or a channel for each. Returns its index as an input.
int add_channel_table(Draft& draft, std::string_view name, const AnyExpr& table, int channels);
Value table_entry(Scope& scope, int table, const Value& index, int channel);

/// How a formula finds its levels. It goes in the node's options.
struct LevelsRef {
  /// The steps of a binary search, plus one; 0 if the levels are evenly spaced.
  u8 depth = 0;
  /// The input that lists them.
  u8 table = 0;
  u8 first_slot = 0;
};

/// `count` levels, from the argument if it is given, else evenly from 0 to `last`.
LevelsRef add_levels(Draft& draft, const Arguments& arguments, std::string_view name, i64 count, Number last,
                     int channels);

struct Interval {
  /// Of the level at its start, which is not the last.
  Value index;
  /// Beyond 0 to 1 where the value lies outside the levels.
  Value fraction;
};

/// If `exact`, a value on an evenly spaced level gets no rounding error, at the cost of a division.
Interval locate(Scope& scope, LevelsRef levels, const Value& value, int channel, bool exact = false);
/// Whether the value lies from the first level to the last.
Value covers(Scope& scope, LevelsRef levels, const Value& value, int channel);
/// How far level `index` lies from the interval's start, in lengths of the interval.
Value distance_of(Scope& scope, LevelsRef levels, const Interval& interval, const Value& index, int channel);

}  // namespace onepass::ops
