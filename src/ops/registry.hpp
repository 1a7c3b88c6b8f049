// Finds steps by name.
#pragma once

#include <onepass/chain.hpp>

namespace onepass::ops {

struct Registered {
  const Descriptor* descriptor;
  /// One per parameter; empty where there is no fixed default.
  std::vector<Operand> defaults;
};

/// Both throw a SyntaxError that says what there is instead.
const Registered& find_step(std::string_view name);
std::size_t find_parameter(const Descriptor& descriptor, std::string_view name);

}  // namespace onepass::ops
