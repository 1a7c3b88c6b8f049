// `retime` leaves a filter in transposed form: each partial sum waits a row for its next term. That suits registers.
// Where each waiting value is a row in memory, it is cheaper to keep the terms, and to add them all at once.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

/// Moves delays back through arithmetic, wherever they all end up on one value. No result changes.
Program in_direct_form(const Program& program);

}  // namespace onepass::ir
