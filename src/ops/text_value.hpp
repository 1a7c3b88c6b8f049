// One argument's value in the text form: JSON, a bare word, or @name.
#pragma once

#include <onepass/chain.hpp>

namespace onepass::ops {

Operand parse_value(const Parameter& parameter, std::string_view text, const ArrayLookup& lookup);
std::string print_value(const Parameter& parameter, const Operand& value);

}  // namespace onepass::ops
