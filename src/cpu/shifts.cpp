#include "cpu/shifts.hpp"

#include <map>

#include "cpu/rows.hpp"

namespace onepass::cpu {
using ir::Id;
using ir::none;
using ir::Op;

ir::Program with_shifted_loads(const ir::Program& program) {
  ir::Program result;
  std::vector<Id> moved(program.code.size());
  // For x plus what is the same in all lanes, and for a fold of that: the first lane's value.
  std::vector<Id> first_lane(program.code.size(), none);
  std::vector<int> offset(program.code.size());
  std::map<std::tuple<Op, Id, Id, int>, Id> first_lanes;
  const auto is_offset = [&](Id id) {
    return program[id].op == Op::constant && program[id].facts.within(0, block_lanes);
  };
  const auto is_alike = [&](Id id) { return (program[id].varies & ir::by_column) == 0; };
  const auto counts_up = [&](Id id) { return first_lane[id] != none && program[id].op != Op::fold; };
  const auto emit = [&](const ir::Instruction& instruction) {
    result.code.push_back(instruction);
    return result.size() - 1;
  };
  for (Id id = 0; id < program.size(); ++id) {
    ir::Instruction each = program[id];
    const auto [a, b, c] = each.args;
    for (Id& arg : each.args) arg = arg == none ? none : moved[arg];
    if (each.op == Op::x) {
      first_lane[id] = emit({Op::counter, each.type, each.args, {first_column_counter}, each.facts, ir::by_row});
    } else if (each.op == Op::add && program[a].op == Op::x && is_offset(b)) {
      first_lane[id] = first_lane[a];
      offset[id] = static_cast<int>(program[b].facts.low);
    } else if ((each.op == Op::add || each.op == Op::subtract || each.op == Op::fold) && counts_up(a) && is_alike(b)) {
      const auto [known, added] = first_lanes.try_emplace({each.op, first_lane[a], moved[b], each.imm[0]});
      if (added)
        known->second = emit({each.op, each.type, {first_lane[a], moved[b], none}, each.imm, each.facts, ir::by_row});
      first_lane[id] = known->second;
      offset[id] = offset[a];
    } else if (each.op == Op::load && program[a].op == Op::fold && program[a].varies == ir::by_pixel &&
               first_lane[a] != none && is_alike(b) && is_alike(c)) {
      each.args[0] = first_lane[a];
      each.imm[2] = 1 + offset[a];
    }
    moved[id] = emit(each);
  }
  for (const Id output : program.outputs) result.outputs.push_back(moved[output]);
  return pruned(result);
}

}  // namespace onepass::cpu
