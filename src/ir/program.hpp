// The scalar IR: straight-line code for one pixel. Loops belong to the skeletons that run it.
#pragma once

#include <array>
#include <onepass/element.hpp>
#include <vector>

namespace onepass::ir {

/// Formulas never use u8, i16 and u16. The `narrow` pass brings them in, for a back end whose speed depends on the
/// width.
enum class Scalar : std::uint8_t { boolean, u8, i16, u16, i32, i64, i128, f32, f64 };

constexpr bool is_real(Scalar type) { return type >= Scalar::f32; }
constexpr bool is_narrow(Scalar type) { return type >= Scalar::u8 && type <= Scalar::u16; }
int size_of(Scalar type);

enum class Op : std::uint8_t {
  constant,
  param,  // imm: index
  x,
  long_x,  // x as an i64, for vectors too long for an i32
  y,
  item,
  counter,  // imm: 0 for a loop's inner counter, 1 for its outer one
  input,    // a value that the skeleton provides; imm: index, dx, dy
  load,     // (x, y, item); imm: buffer, channel
  delay,    // the operand's value one row earlier
  lookup,   // (index); imm: table

  add,
  subtract,
  multiply,
  divide,  // integers truncate, and the divisor is not 0
  remainder,
  fma,
  negate,
  abs,
  min,  // min and max ignore a NaN operand, and -0 < +0
  max,
  sqrt,
  floor,
  round,   // half to even; never -0
  narrow,  // an f32 rounded to a 16-bit float; imm: its Type
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  less,
  less_equal,
  equal,
  select,
  cast,  // reals round half to even, and are within the integer's range
  bitcast,
  fold,  // (coordinate, size) mapped into [0, size); imm: Border

  // Over all pixels of an item. A position is y * width + x, or -1 if every value is NaN.
  sum,
  least,
  least_at,
  greatest,
  greatest_at,
};

/// What is known of a value. It lets the builder drop clamps, and back ends choose cheap conversions.
struct Facts {
  Number low = 0;
  Number high = 0;
  /// An integer, and neither NaN nor -0.
  bool whole = false;
  bool maybe_nan = false;

  static Facts of(Scalar type);
  static Facts of(Type type);
  bool within(Number from, Number to) const { return !maybe_nan && low >= from && high <= to; }
  Number magnitude() const { return high > -low ? high : -low; }
};

using Id = int;
inline constexpr Id none = -1;

/// Bits that say which loops change a value.
enum Varies : std::uint8_t { uniform = 0, by_column = 1, by_row = 2, by_pixel = 3 };

struct Instruction {
  Op op = Op::constant;
  Scalar type = Scalar::i32;
  std::array<Id, 3> args{none, none, none};
  std::array<int, 3> imm{};
  /// A constant's value is `facts.low`.
  Facts facts = {};
  Varies varies = uniform;
};

/// Operands come before their users.
struct Program {
  std::vector<Instruction> code;
  std::vector<Id> outputs;

  const Instruction& operator[](Id id) const { return code[id]; }
  Id size() const { return static_cast<Id>(code.size()); }
};

/// Marks `roots` and everything that they depend on.
std::vector<bool> reachable(const Program& program, const std::vector<Id>& roots);
/// Drops what no output needs.
Program pruned(const Program& program);

}  // namespace onepass::ir
