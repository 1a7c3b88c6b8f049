// A formula's text as a list of terms. Its numbers are kept apart, so that new ones leave the terms as they are.
#pragma once

#include <array>
#include <onepass/element.hpp>
#include <string_view>
#include <vector>

namespace onepass::ops {

inline constexpr std::size_t max_formula_length = 32000;
inline constexpr int max_formula_nesting = 64;
inline constexpr std::size_t max_formula_numbers = 256;
/// Over all channels.
inline constexpr int max_formula_cost = 2048;

/// The first is the input.
inline constexpr std::array<std::string_view, 8> operand_names{"a", "b", "c", "d", "e", "f", "g", "h"};

enum class Coordinate : u8 { x, y, width, height, channel };

struct Term {
  enum class Kind : u8 {
    /// `args[0]` is its index among the numbers.
    number,
    /// `index` is among `operand_names`, and `args[0]` is a channel or `own_channel`.
    operand,
    /// `index` is a Coordinate.
    coordinate,
    /// `index` is among `formula_functions`, and `args` are earlier terms.
    call,
    /// `args[0]` is an earlier term.
    result,
  };
  static constexpr i16 own_channel = -1;

  Kind kind;
  u8 index = 0;
  std::array<i16, 3> args{};
};

struct ParsedFormula {
  std::vector<Term> terms;
  std::vector<double> numbers;
  int results = 0;
  int cost = 0;
};

/// Throws a SyntaxError that says where the text is wrong.
ParsedFormula parse_formula(std::string_view text);

}  // namespace onepass::ops
