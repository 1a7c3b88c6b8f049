#include "ir/direct_form.hpp"

#include <algorithm>

#include "ir/builder.hpp"

namespace onepass::ir {
namespace {

constexpr Id several = -2;

std::vector<int> count_users(const Program& program) {
  std::vector<int> users(program.code.size());
  for (const Id output : program.outputs) users[output] += 2;
  for (const Instruction& instruction : program.code) {
    for (const Id arg : instruction.args) {
      if (arg != none) ++users[arg];
    }
  }
  return users;
}

/// For each value with one user, the one shared value that it comes from, else `several`.
std::vector<Id> find_origins(const Program& program) {
  const std::vector<int> users = count_users(program);
  std::vector<Id> origins(program.code.size(), none);
  for (Id id = 0; id < program.size(); ++id) {
    const Instruction& instruction = program[id];
    if ((instruction.varies & by_row) == 0) continue;
    if (instruction.varies != by_pixel || instruction.op == Op::input || instruction.op == Op::load) {
      origins[id] = several;
      continue;
    }
    for (const Id arg : instruction.args) {
      if (arg != none && origins[arg] != none)
        origins[id] = origins[id] == none || origins[id] == origins[arg] ? origins[arg] : several;
    }
    if (users[id] > 1) origins[id] = id;
  }
  return origins;
}

}  // namespace

Program in_direct_form(const Program& program) {
  const std::vector<Id> origins = find_origins(program);
  // By how many rows each value is put off.
  std::vector<int> lag(program.code.size());
  const auto is_movable = [&](Id id) { return origins[id] >= 0 && origins[id] != id; };
  const auto lag_of_args = [&](Id id) { return lag[id] + (program[id].op == Op::delay ? 1 : 0); };
  for (Id id = program.size() - 1; id >= 0; --id) {
    for (const Id arg : program[id].args) {
      if (arg != none && is_movable(arg)) lag[arg] = lag_of_args(id);
    }
  }

  Builder builder;
  std::vector<Id> moved(program.code.size());
  for (Id id = 0; id < program.size(); ++id) {
    Instruction instruction = program[id];
    for (Id& arg : instruction.args) {
      if (arg == none) continue;
      const int rows = origins[arg] == none ? 0 : lag_of_args(id) - lag[arg];
      arg = moved[arg];
      for (int row = 0; row < rows; ++row) arg = builder.apply(Op::delay, builder[arg].type, {arg, none, none});
    }
    moved[id] = instruction.op == Op::delay ? instruction.args[0] : builder.append(instruction);
  }
  std::vector<Id> outputs = program.outputs;
  for (Id& output : outputs) output = moved[output];
  return builder.finish(outputs);
}

}  // namespace onepass::ir
