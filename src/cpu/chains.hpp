// Orders a row's steps so that each tends to use the result before it, and joins such steps into chains of links.
#pragma once

#include "cpu/code.hpp"

namespace onepass::cpu {

/// Rewrites `code.per_row`, unless the processor has no links.
void make_chains(Code& code);

}  // namespace onepass::cpu
