#include "ir/program.hpp"

namespace onepass::ir {

int size_of(Scalar type) {
  if (is_narrow(type)) return type == Scalar::u8 ? 1 : 2;
  if (type == Scalar::i128) return 16;
  return type == Scalar::i64 || type == Scalar::f64 ? 8 : 4;
}

std::vector<bool> reachable(const Program& program, const std::vector<Id>& roots) {
  std::vector<bool> marked(program.code.size());
  for (const Id root : roots) marked[root] = true;
  for (Id id = program.size() - 1; id >= 0; --id) {
    for (const Id arg : program[id].args) {
      if (marked[id] && arg != none) marked[arg] = true;
    }
  }
  return marked;
}

Program pruned(const Program& program) {
  const std::vector<bool> live = reachable(program, program.outputs);
  std::vector<Id> moved(program.code.size(), none);
  Program result;
  for (Id id = 0; id < program.size(); ++id) {
    if (!live[id]) continue;
    moved[id] = result.size();
    for (Id& arg : result.code.emplace_back(program[id]).args) {
      if (arg != none) arg = moved[arg];
    }
  }
  for (const Id output : program.outputs) result.outputs.push_back(moved[output]);
  return result;
}

}  // namespace onepass::ir
