// Turns a window formula into a program that sees one new row at a time.
//
// Each operation moves to the moment when its lowest tap arrives, and older operands reach it through delays. Work that
// the formula repeats for each row (the first pass of a separable filter, a median's row sort) then becomes identical
// and is shared, and a weighted sum needs one register per row.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

/// Every input of the result has dy = 0, and its outputs belong to the row `below` rows above the newest.
Program retimed(const Program& program, int below);

/// An order in which each delay is used up before its next value is made, so that the two can share a register.
/// Delays come before their operands in it, as if they were leaves.
std::vector<Id> streaming_order(const Program& program);

}  // namespace onepass::ir
