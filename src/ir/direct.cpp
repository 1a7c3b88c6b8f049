#include "ir/direct.hpp"

#include <algorithm>

namespace onepass::ir {

bool is_direct(const Program& program, Id load) {
  const auto [column, row, item] = program[load].args;
  return program[column].op == Op::x && program[row].op == Op::y &&
         (program[item].op == Op::item || program[item].op == Op::constant);
}

bool only_addresses_direct_loads(const Program& program, Id id) {
  if ((program[id].op != Op::x && program[id].op != Op::y) || std::ranges::count(program.outputs, id) != 0)
    return false;
  for (Id user = id + 1; user < program.size(); ++user) {
    const bool direct = program[user].op == Op::load && is_direct(program, user);
    if (!direct && std::ranges::count(program[user].args, id) != 0) return false;
  }
  return true;
}

bool ignores_position(const Program& program) {
  const auto is_coordinate = [&](Id id) {
    return id != none && (program[id].op == Op::x || program[id].op == Op::long_x || program[id].op == Op::y);
  };
  for (Id id = 0; id < program.size(); ++id) {
    const bool load = program[id].op == Op::load;
    if (load && is_direct(program, id)) continue;
    // A lookup in a one-row table is as good anywhere, but a gather from an image wants neighbouring rows together.
    if ((load && program[program[id].args[1]].varies != uniform) ||
        std::ranges::any_of(program[id].args, is_coordinate))
      return false;
  }
  return std::ranges::none_of(program.outputs, is_coordinate);
}

}  // namespace onepass::ir
