#include "ir/tabulate.hpp"

#include <algorithm>

#include "ir/builder.hpp"

namespace onepass::ir {
namespace {

constexpr int worthwhile_cost = 6;
constexpr std::size_t max_tables = 16;
constexpr Id several = -2;

bool is_byte(const Instruction& instruction) { return instruction.facts.whole && instruction.facts.within(0, 255); }

/// For each value, the one byte load that it varies with: `none` if it is uniform, else `several`.
std::vector<Id> sole_sources(const Program& program) {
  std::vector<Id> source(program.code.size(), none);
  for (Id id = 0; id < program.size(); ++id) {
    const Instruction& instruction = program[id];
    if (instruction.varies == uniform) continue;
    if (instruction.op == Op::load && program[instruction.args[0]].op == Op::x) {
      source[id] = is_byte(instruction) ? id : several;
      continue;
    }
    for (const Id arg : instruction.args) {
      if (arg != none && source[arg] != none) {
        source[id] = source[id] == none || source[id] == source[arg] ? source[arg] : several;
      }
    }
    if (source[id] == none) source[id] = several;
  }
  return source;
}

int cost_of(const Program& program, Id root, Id source) {
  const std::vector<bool> needed = reachable(program, {root});
  int cost = 0;
  for (Id id = 0; id <= root; ++id) {
    if (needed[id] && program[id].varies == by_pixel && id != source) {
      cost += program[id].op == Op::divide || program[id].op == Op::load ? worthwhile_cost : 1;
    }
  }
  return cost;
}

/// The last costly bytes on each path from a load to the outputs.
std::vector<Id> roots_of(const Program& program, const std::vector<Id>& source) {
  std::vector<Id> roots;
  std::vector<bool> needed(program.code.size());
  for (const Id output : program.outputs) needed[output] = true;
  for (Id id = program.size() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    if (source[id] >= 0 && program[id].type != Scalar::boolean && is_byte(program[id]) && roots.size() < max_tables &&
        cost_of(program, id, source[id]) >= worthwhile_cost) {
      roots.push_back(id);
      continue;
    }
    for (const Id arg : program[id].args) {
      if (arg != none) needed[arg] = true;
    }
  }
  return roots;
}

}  // namespace

Tabulated tabulate(const Program& program) {
  const std::vector<Id> source = sole_sources(program);
  const std::vector<Id> roots = roots_of(program, source);
  Builder main;
  Builder tables;
  std::vector<Id> in_main(program.code.size());
  std::vector<Id> in_tables(program.code.size());
  std::vector<Id> entries;
  const Facts byte = Facts::of(Type::u8);
  for (Id id = 0; id < program.size(); ++id) {
    in_tables[id] = source[id] == id ? tables.append({.op = Op::input, .type = Scalar::i32, .facts = byte})
                                     : tables.copy(program[id], in_tables);
    if (std::ranges::find(roots, id) == roots.end()) {
      in_main[id] = main.copy(program[id], in_main);
      continue;
    }
    const Id entry = main.append({.op = Op::lookup,
                                  .type = Scalar::i32,
                                  .args = {in_main[source[id]], none, none},
                                  .imm = {static_cast<int>(entries.size())},
                                  .facts = byte});
    in_main[id] = main.apply(Op::cast, program[id].type, {entry, none, none});
    entries.push_back(tables.apply(Op::cast, Scalar::i32, {in_tables[id], none, none}));
  }
  std::vector<Id> outputs = program.outputs;
  for (Id& output : outputs) output = in_main[output];
  return {main.finish(outputs), tables.finish(entries)};
}

}  // namespace onepass::ir
