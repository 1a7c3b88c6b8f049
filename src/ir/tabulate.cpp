#include "ir/tabulate.hpp"

#include <algorithm>

#include "ir/builder.hpp"

namespace onepass::ir {
namespace {

constexpr int worthwhile_cost = 6;
constexpr std::size_t max_tables = 16;
constexpr Id several = -2;

bool is_byte(const Instruction& instruction) {
  return instruction.type != Scalar::boolean && instruction.facts.whole && instruction.facts.within(0, 255);
}

/// For each value, the one byte that it varies with: `none` if it is uniform, else `several`. Such a byte is loaded, or
/// computed from several values.
std::vector<Id> sole_sources(const Program& program) {
  std::vector<Id> source(program.code.size(), none);
  for (Id id = 0; id < program.size(); ++id) {
    const Instruction& instruction = program[id];
    if (instruction.varies == uniform) continue;
    for (const Id arg : instruction.args) {
      if (arg != none && source[arg] != none) {
        source[id] = source[id] == none || source[id] == source[arg] ? source[arg] : several;
      }
    }
    if (source[id] < 0) source[id] = instruction.varies == by_pixel && is_byte(instruction) ? id : several;
  }
  return source;
}

bool is_worth_a_table(const Program& program, Id root, const std::vector<Id>& source) {
  const std::vector<bool> needed = reachable(program, {root});
  int cost = 0;
  for (Id id = source[root] + 1; id <= root; ++id) {
    if (needed[id] && source[id] == source[root]) {
      cost += program[id].op == Op::divide || program[id].op == Op::load ? worthwhile_cost : 1;
    }
  }
  // A computed byte must first become an index.
  return cost >= (program[source[root]].op == Op::load ? 1 : 2) * worthwhile_cost;
}

/// A table's input in place of `byte`. It keeps to that value's range, on which the code behind it may rely.
Id stand_in(Builder& tables, const Instruction& byte) {
  Id value = tables.append({.op = Op::input, .type = Scalar::i32, .facts = Facts::of(Type::u8)});
  value = tables.apply(Op::max, Scalar::i32, {value, tables.constant(Scalar::i32, byte.facts.low), none});
  value = tables.apply(Op::min, Scalar::i32, {value, tables.constant(Scalar::i32, byte.facts.high), none});
  return tables.apply(Op::cast, byte.type, {value, none, none});
}

/// The last costly bytes on each path from a source to the outputs.
std::vector<Id> roots_of(const Program& program, const std::vector<Id>& source) {
  std::vector<Id> roots;
  std::vector<bool> needed(program.code.size());
  for (const Id output : program.outputs) needed[output] = true;
  for (Id id = program.size() - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    if (source[id] >= 0 && is_byte(program[id]) && roots.size() < max_tables && is_worth_a_table(program, id, source)) {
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
  for (Id id = 0; id < program.size(); ++id) {
    in_tables[id] = source[id] == id ? stand_in(tables, program[id]) : tables.copy(program[id], in_tables);
    if (std::ranges::find(roots, id) == roots.end()) {
      in_main[id] = main.copy(program[id], in_main);
      continue;
    }
    const Id index = main.apply(Op::cast, Scalar::i32, {in_main[source[id]], none, none});
    const Id entry = main.append({.op = Op::lookup,
                                  .type = Scalar::i32,
                                  .args = {index, none, none},
                                  .imm = {static_cast<int>(entries.size())},
                                  .facts = Facts::of(Type::u8)});
    in_main[id] = main.apply(Op::cast, program[id].type, {entry, none, none});
    entries.push_back(tables.apply(Op::cast, Scalar::i32, {in_tables[id], none, none}));
  }
  std::vector<Id> outputs = program.outputs;
  for (Id& output : outputs) output = in_main[output];
  return {main.finish(outputs), tables.finish(entries)};
}

}  // namespace onepass::ir
