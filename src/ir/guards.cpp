#include "ir/guards.hpp"

#include <algorithm>
#include <map>

namespace onepass::ir {

std::vector<Id> find_guards(const Program& program) {
  constexpr Id unused = -2;
  constexpr int worthwhile_length = 24;
  // A window must see every row.
  const bool has_delays = std::ranges::count(program.code, Op::delay, &Instruction::op) != 0;
  std::vector<Id> guard(program.code.size(), has_delays ? none : unused);
  if (has_delays) return guard;
  const auto use = [&](Id id, Id condition) {
    guard[id] = guard[id] == unused || guard[id] == condition ? condition : none;
  };
  // A condition that was made narrower for its select is known sooner as it was.
  const auto condition_of = [&](const Instruction& select) {
    const Instruction& condition = program[select.args[0]];
    return condition.op == Op::cast && is_narrow(condition.type) ? condition.args[0] : select.args[0];
  };
  for (const Id output : program.outputs) use(output, none);

  std::map<Id, int> lengths;
  for (Id id = program.size() - 1; id >= 0; --id) {
    const Instruction& instruction = program[id];
    // A guard must be known before the value.
    if (guard[id] == unused || guard[id] > id || instruction.varies == uniform) guard[id] = none;
    ++lengths[guard[id]];
    for (int k = 0; k < 3; ++k) {
      const bool chosen_side = instruction.op == Op::select && k == 1 && guard[id] == none;
      if (instruction.args[k] != none) use(instruction.args[k], chosen_side ? condition_of(instruction) : guard[id]);
    }
  }
  for (Id& condition : guard) {
    if (lengths[condition] < worthwhile_length) condition = none;
  }
  return guard;
}

}  // namespace onepass::ir
