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
    for (int row = ready[id]; row < time; ++row)
      value = builder.apply(Op::delay, program[id].type, {value, none, none});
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

std::vector<Id> streaming_order(const Program& program) {
  std::vector<Id> order;
  std::vector<bool> placed(program.code.size());
  for (std::vector<Id> roots = program.outputs; !roots.empty();) {
    std::vector<bool> needed(program.code.size());
    for (const Id root : std::exchange(roots, {})) needed[root] = true;
    const auto first = std::ssize(order);
    for (Id id = program.size() - 1; id >= 0; --id) {
      if (!needed[id] || placed[id]) continue;
      placed[id] = true;
      order.push_back(id);
      for (const Id arg : program[id].args) {
        if (arg != none && program[id].op == Op::delay) {
          roots.push_back(arg);
        } else if (arg != none) {
          needed[arg] = true;
        }
      }
    }
    std::reverse(order.begin() + first, order.end());
  }
  return order;
}

}  // namespace onepass::ir
