#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

/// Each target defines this. A crash, a sanitizer's report or an exception that escapes is a finding.
void fuzz(std::string_view input);

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}

inline void require(bool holds) {
  if (!holds) std::abort();
}
