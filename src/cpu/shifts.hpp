// A large window reads each tap at the strip's columns plus some number, with a border. Computing those columns, and
// then finding that they are consecutive, would cost more than the tap's arithmetic.
#pragma once

#include "ir/program.hpp"

namespace onepass::cpu {

/// The counter that a machine keeps at its strip's first column.
inline constexpr int first_column_counter = 2;

/// Where a load's column is such a fold, makes that a fold of the first lane's column alone, and marks the load.
/// Taps at x plus a small constant all get the column of x, and the constant as their offset.
ir::Program with_shifted_loads(const ir::Program& program);

inline bool is_shifted(const ir::Instruction& load) { return load.imm[2] != 0; }
inline int offset_of(const ir::Instruction& load) { return is_shifted(load) ? load.imm[2] - 1 : 0; }

}  // namespace onepass::cpu
