#include "ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/facts.hpp"

namespace onepass::ir {
namespace {

Varies variation(const Program& program, const Instruction& instruction) {
  if (instruction.op >= Op::sum) return by_pixel;  // a total is an input of the code that follows it
  switch (instruction.op) {
    case Op::x:
    case Op::long_x: return by_column;
    case Op::y:
    case Op::counter: return by_row;
    case Op::input:
    case Op::delay: return by_pixel;
    default: break;
  }
  int varies = uniform;
  for (const Id arg : instruction.args) varies |= arg == none ? uniform : program[arg].varies;
  return static_cast<Varies>(varies);
}

bool is_constant(const Instruction& instruction, Number value) {
  return instruction.op == Op::constant && instruction.facts.low == value;
}

/// Whether `type` holds every value that `instruction` can have.
bool holds_exactly(Scalar type, const Instruction& instruction) {
  if (type == Scalar::f64 && is_real(instruction.type)) return true;
  if (!instruction.facts.whole) return false;
  if (!is_real(type)) return instruction.facts.within(Facts::of(type).low, Facts::of(type).high);
  return instruction.facts.magnitude() <= (type == Scalar::f32 ? 0x1p24 : 0x1p53);
}

/// Whether min(a, b) is always a, down to the sign of zero.
bool never_above(const Facts& a, const Facts& b) {
  if (a.maybe_nan || b.maybe_nan) return false;
  return a.high < b.low || (a.high == b.low && (a.high != 0 || (a.whole && b.whole)));
}

}  // namespace

Id Builder::append(Instruction instruction) {
  instruction.varies = variation(program_, instruction);
  const Number value = instruction.op == Op::constant ? instruction.facts.low : 0;
  // The bits tell the zeros apart, and keep NaN out of the comparison.
  const Key key{instruction.op,
                instruction.type,
                instruction.args,
                instruction.imm,
                std::bit_cast<std::uint64_t>(static_cast<double>(value)),
                std::isnan(value) ? 0 : value};
  const auto [entry, added] = known_.try_emplace(key, program_.size());
  if (added) program_.code.push_back(instruction);
  return entry->second;
}

Id Builder::copy(Instruction instruction, const std::vector<Id>& moved) {
  for (Id& arg : instruction.args) arg = arg == none ? none : moved[arg];
  return append(instruction);
}

Id Builder::constant(Scalar type, Number value) {
  value = rounded_to(type, value);
  const bool whole =
      !is_real(type) || (std::isfinite(value) && value == std::rint(value) && (value != 0 || !std::signbit(value)));
  return append({.op = Op::constant, .type = type, .facts = {value, value, whole, std::isnan(value)}});
}

Id Builder::apply(Op op, Scalar type, std::array<Id, 3> args, int imm) {
  Instruction instruction{.op = op, .type = type, .args = args, .imm = {imm}};
  if (const Id simpler = simplified(instruction); simpler != none) return simpler;
  instruction.facts = infer_facts(program_, instruction);
  return append(instruction);
}

void Builder::assume(Id id, Number low, Number high) {
  Facts& facts = program_.code[id].facts;
  facts = {std::max(facts.low, low), std::min(facts.high, high), facts.whole, false};
}

Program Builder::finish(std::vector<Id> outputs) const { return pruned({program_.code, std::move(outputs)}); }

Id Builder::simplified(const Instruction& instruction) {
  const auto [a, b, c] = instruction.args;
  const Program& code = program_;
  switch (instruction.op) {
    case Op::add:
    case Op::subtract: return code[a].facts.whole && is_constant(code[b], 0) ? a : none;
    case Op::multiply:
    case Op::divide: return is_constant(code[b], 1) ? a : none;
    case Op::min:
      if (a == b || never_above(code[a].facts, code[b].facts)) return a;
      return never_above(code[b].facts, code[a].facts) ? b : none;
    case Op::max:
      if (a == b || never_above(code[b].facts, code[a].facts)) return a;
      return never_above(code[a].facts, code[b].facts) ? b : none;
    case Op::round:
    case Op::floor: return code[a].facts.whole ? a : none;
    case Op::bit_and: return code[a].type == Scalar::boolean && is_constant(code[a], 1) ? b : none;
    case Op::select: return b == c || is_constant(code[a], 1) ? b : none;
    case Op::cast: return simplified_cast(instruction.type, a);
    default: return none;
  }
}

Id Builder::simplified_cast(Scalar type, Id operand) {
  const Instruction source = program_[operand];
  const auto [a, b, c] = source.args;
  const auto cast = [&](Id id) { return apply(Op::cast, type, {id, none, none}); };
  if (source.type == type) return operand;
  if (source.op == Op::constant) return constant(type, source.facts.low);
  if (source.op == Op::cast && holds_exactly(source.type, program_[a])) return cast(a);
  if (source.op == Op::round && !is_real(type)) return cast(a);
  // Moving pixels around, as pad does, then needs no arithmetic at all.
  if (source.op == Op::select && !is_real(type) && program_[c].varies == uniform &&
      (program_[b].op == Op::cast || program_[b].op == Op::constant)) {
    const Id chosen = cast(b);
    return apply(Op::select, type, {a, chosen, cast(c)});
  }
  return none;
}

}  // namespace onepass::ir
