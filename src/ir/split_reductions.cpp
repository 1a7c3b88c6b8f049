#include "ir/split_reductions.hpp"

#include <algorithm>

namespace onepass::ir {

Reductions split_reductions(const Program& program, const std::vector<Id>& results) {
  Reductions split{{}, {program.code, results}};
  const std::vector<bool> live = reachable(program, results);
  for (Id id = 0; id < program.size(); ++id) {
    Instruction& instruction = split.finish.code[id];
    if (!live[id] || instruction.op < Op::sum) continue;
    const bool position = instruction.op == Op::least_at || instruction.op == Op::greatest_at;
    const Id term = instruction.args[0];
    Accumulator accumulator{instruction.op, instruction.type, term};
    if (position) accumulator = {instruction.op == Op::least_at ? Op::least : Op::greatest, program[term].type, term};

    auto found = std::ranges::find(split.accumulators, accumulator);
    if (found == split.accumulators.end()) found = split.accumulators.insert(found, accumulator);
    instruction.op = Op::input;
    instruction.args = {none, none, none};
    instruction.imm = {2 * static_cast<int>(found - split.accumulators.begin()) + (position ? 1 : 0)};
  }
  split.finish = pruned(split.finish);
  return split;
}

}  // namespace onepass::ir
