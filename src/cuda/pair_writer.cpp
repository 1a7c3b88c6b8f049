#include "cuda/pair_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cuda/expression.hpp"
#include "ir/retime.hpp"

namespace onepass::cuda {

using ir::Id;
using ir::Op;

namespace {

bool fits_half(const ir::Instruction& instruction) {
  return instruction.type == ir::Scalar::f32 && instruction.facts.whole && instruction.facts.within(-255, 255);
}

bool takes_pairs(Op op) {
  return op == Op::min || op == Op::max || op == Op::add || op == Op::subtract || op == Op::multiply;
}

}  // namespace

std::vector<bool> find_paired(const ir::Program& program) {
  constexpr int worthwhile_count = 4;
  std::vector<bool> paired(program.code.size());
  const auto fits = [&](Id id) { return paired[id] || (program[id].varies == ir::uniform && fits_half(program[id])); };
  int count = 0;
  for (Id id = 0; id < program.size(); ++id) {
    const auto& [op, type, args, imm, facts, varies] = program[id];
    if (op == Op::input) paired[id] = fits_half(program[id]);
    if (op == Op::delay) paired[id] = paired[args[0]];
    if (takes_pairs(op)) paired[id] = fits_half(program[id]) && varies != ir::uniform && fits(args[0]) && fits(args[1]);
    count += paired[id] && (op == Op::min || op == Op::max) ? 1 : 0;
  }
  if (count < worthwhile_count) paired.assign(paired.size(), false);
  return paired;
}

PairWriter::PairWriter(const ir::Program& program, int pixels)
    : program_(program),
      paired_(pixels > 1 ? find_paired(program) : std::vector<bool>(program.code.size())),
      wanted_(program.code.size()) {
  for (const Id output : program.outputs) wanted_[output] = true;
  for (Id id = 0; id < program.size(); ++id) {
    for (const Id arg : program[id].args) {
      if (arg != ir::none && !paired_[id]) wanted_[arg] = true;
    }
  }
}

std::string PairWriter::members() const {
  std::string text;
  for (Id id = 0; id < program_.size(); ++id) {
    if (paired_[id] && program_[id].op == Op::delay) text += fmt::format("  Pair held{}[pixels / 2];\n", id);
  }
  return text;
}

std::string PairWriter::body(const Namer& name) const {
  const auto operand = [&](Id id) {
    return paired_[id] ? fmt::format("p{}", id) : fmt::format("Pair({0}, {0})", name(id));
  };
  std::string arrays;
  std::string values;
  std::string kept;
  for (const Id id : streaming_order(program_)) {
    if (!paired_[id]) continue;
    const auto& [op, type, args, imm, facts, varies] = program_[id];
    values += definition(
        "Pair", fmt::format("p{}", id),
        op == Op::input
            ? fmt::format("Pair(in[{0}][left + i + {1}], in[{0}][left + i + {1} + pixels / 2])", imm[0], imm[1])
        : op == Op::delay ? fmt::format("held{}[i]", id)
                          : fmt::format(fmt::runtime(pattern(op)), operand(args[0]), operand(args[1])));
    if (op == Op::delay) kept += fmt::format("      held{}[i] = p{};\n", id, args[0]);
    if (!computes(id) || !wanted_[id]) continue;
    arrays += fmt::format("    Pair pairs{}[pixels / 2];\n", id);
    kept += fmt::format("      pairs{0}[i] = p{0};\n", id);
  }
  return values.empty() ? "" : fmt::format("{}    UNROLLED(i, pixels / 2) {{\n{}{}    }}\n", arrays, values, kept);
}

std::string PairWriter::expression(Id id) {
  return fmt::format("pairs{}[i % (pixels / 2)].half(i / (pixels / 2))", id);
}

}  // namespace onepass::cuda
