#include "ir/retime.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "ir/builder.hpp"

namespace onepass::ir {

Program retimed(const Program& program, int below) {
  constexpr int timeless = std::numeric_limits<int>::min();
  Builder builder;
  std::vector<Id> moved(program.code.size());
  std::vector<int> ready(program.code.size(), timeless);
  const auto at_time = [&](Id id, int time) {
    Id value = moved[id];
    if (ready[id] == timeless) return value;
    for (int row = ready[id]; row < time; ++row) value = builder.apply(Op::delay, program[id].type, {value, none, none});
    return value;
  };

  for (Id id = 0; id < program.size(); ++id) {
    Instruction instruction = program[id];
    if (instruction.op == Op::y) ready[id] = below;
    if (instruction.op == Op::input) ready[id] = std::exchange(instruction.imm[2], 0);
    for (const Id arg : instruction.args) {
      if (arg != none) ready[id] = std::max(ready[id], ready[arg]);
    }
    for (Id& arg : instruction.args) {
      if (arg != none) arg = at_time(arg, ready[id]);
    }
    moved[id] = builder.append(instruction);
  }

  std::vector<Id> outputs = program.outputs;
  for (Id& output : outputs) output = at_time(output, below);
  return builder.finish(outputs);
}

}  // namespace onepass::ir
