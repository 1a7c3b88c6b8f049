// Finds loads of the very pixel that is being computed, which back ends fetch without coordinates.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

/// Whether the load reads exactly the pixel that is being computed.
bool is_direct(const Program& program, Id load);

/// Whether the value serves only as the column or the row of such loads.
bool only_addresses_direct_loads(const Program& program, Id id);

/// Whether coordinates serve only to load the pixel that is being computed.
bool ignores_position(const Program& program);

}  // namespace onepass::ir
