// Records instructions, sharing equal ones and dropping those that the facts make needless.
#pragma once

#include <map>
#include <tuple>

#include "ir/program.hpp"

namespace onepass::ir {

class Builder {
 public:
  /// Infers the facts and simplifies.
  Id apply(Op op, Scalar type, std::array<Id, 3> args, int imm = 0);
  /// Takes the instruction and its facts as they are.
  Id append(Instruction instruction);
  /// `instruction` from another program, whose values went to `moved`.
  Id copy(Instruction instruction, const std::vector<Id>& moved);
  Id constant(Scalar type, Number value);
  /// Records what a formula knows and interval analysis cannot see.
  void assume(Id id, Number low, Number high);

  const Instruction& operator[](Id id) const { return program_[id]; }
  /// The code that `outputs` need.
  Program finish(std::vector<Id> outputs) const;

 private:
  Id simplified(const Instruction& instruction);
  Id simplified_cast(Scalar type, Id operand);

  using Key = std::tuple<Op, Scalar, std::array<Id, 3>, std::array<int, 3>, std::uint64_t, Number>;
  Program program_;
  std::map<Key, Id> known_;
};

}  // namespace onepass::ir
