// How an exact result becomes an integer.
#pragma once

#include <cstdint>

namespace onepass {

/// `even` and `away` go to the nearest integer, and say where ties go. The others say where every fraction goes.
enum class Rounding : std::uint8_t { even, away, zero, down, up };

struct ArithmeticOptions {
  /// The result is multiplied by 2^-scale.
  int scale = 0;
  Rounding rounding = Rounding::even;
};

}  // namespace onepass
