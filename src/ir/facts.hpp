// Interval analysis, one instruction at a time.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

/// What follows about `instruction` from its operands in `program`.
Facts infer_facts(const Program& program, const Instruction& instruction);

/// The nearest value that `type` holds.
Number rounded_to(Scalar type, Number value);

}  // namespace onepass::ir
