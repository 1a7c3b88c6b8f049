#include "ir/runs.hpp"

#include <algorithm>

namespace onepass::ir {

std::optional<Run> find_run(const Program& program, Id load) {
  const auto same_along_row = [&](Id id) { return (program[id].varies & by_column) == 0; };
  if (program[load].op != Op::load) return std::nullopt;
  const auto [column, row, item] = program[load].args;
  if (!same_along_row(row) || !same_along_row(item)) return std::nullopt;
  Run run;
  for (Id id = column; program[id].op != Op::x; id = program[id].args[0]) {
    const Op op = program[id].op;
    if ((op != Op::add && op != Op::subtract && op != Op::fold) || !same_along_row(program[id].args[1])) {
      return std::nullopt;
    }
    run.shifted = run.shifted || op != Op::fold;
    run.path.insert(run.path.begin(), id);
  }
  return run;
}

bool is_direct(const Program& program, Id load) {
  const auto [column, row, item] = program[load].args;
  return program[column].op == Op::x && program[row].op == Op::y &&
         (program[item].op == Op::item || program[item].op == Op::constant);
}

bool ignores_position(const Program& program) {
  const auto is_coordinate = [&](Id id) { return id != none && (program[id].op == Op::x || program[id].op == Op::y); };
  for (Id id = 0; id < program.size(); ++id) {
    const bool load = program[id].op == Op::load;
    if (load && is_direct(program, id)) continue;
    if ((load && program[id].varies != uniform) || std::ranges::any_of(program[id].args, is_coordinate)) return false;
  }
  return std::ranges::none_of(program.outputs, is_coordinate);
}

}  // namespace onepass::ir
