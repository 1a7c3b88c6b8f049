#include "cuda/expression.hpp"

#include <bit>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "ir/direct.hpp"

namespace onepass::cuda {
namespace {
using ir::Id;
using ir::Instruction;
using ir::Op;
using ir::Scalar;

bool is_small(const Instruction& instruction) { return instruction.facts.within(-0x1p22, 0x1p22); }

std::string literal(Scalar type, Number value) {
  if (type == Scalar::f32) return fmt::format("__uint_as_float({:#x})", std::bit_cast<u32>(static_cast<float>(value)));
  if (type == Scalar::f64) {
    return fmt::format("__longlong_as_double({:#x})", std::bit_cast<std::uint64_t>(static_cast<double>(value)));
  }
  const auto integer = static_cast<i128>(value);
  const auto low = static_cast<std::uint64_t>(integer);
  if (type == Scalar::i128)
    return fmt::format("(i128({}ll) * (i128(1) << 64) + {}ull)", static_cast<i64>(integer >> 64), low);
  return type == Scalar::i64 ? fmt::format("i64({:#x}ull)", low)
                             : fmt::format("{}({})", type_name(type), static_cast<i64>(low));
}

std::string cast(const ir::Program& program, Id id, const std::string& operand) {
  const Scalar to = program[id].type;
  const Instruction& from = program[program[id].args[0]];
  if (casts_small_f32(program, id)) return fmt::format("small_to_i32({})", operand);
  if (to == Scalar::f32 && from.type == Scalar::i32 && is_small(from)) return fmt::format("small_to_f32({})", operand);
  if (is_real(from.type) && !is_real(to)) return fmt::format("to_{}({})", type_name(to), operand);
  return fmt::format("static_cast<{}>({})", type_name(to), operand);
}

/// Whether no step of an f32 division can overflow, underflow or lose the sign of a zero.
bool is_tame_division(const Instruction& dividend, const Instruction& divisor) {
  return divisor.type == Scalar::f32 && divisor.op != Op::constant && divisor.facts.within(0x1p-60, 0x1p60) &&
         dividend.facts.whole && dividend.facts.within(-0x1p60, 0x1p60);
}

}  // namespace

std::string_view pattern(Op op) {
  switch (op) {
    case Op::add: return "{0} + {1}";
    case Op::subtract: return "{0} - {1}";
    case Op::multiply: return "{0} * {1}";
    case Op::divide: return "{0} / {1}";
    case Op::remainder: return "{0} % {1}";
    case Op::fma: return "fma({0}, {1}, {2})";
    case Op::negate: return "-{0}";
    case Op::abs: return "magnitude({0})";
    case Op::min: return "lesser({0}, {1})";
    case Op::max: return "greater({0}, {1})";
    case Op::sqrt: return "sqrt({0})";
    case Op::floor: return "floor({0})";
    case Op::round: return "rint({0}) + 0";
    case Op::bit_and: return "{0} & {1}";
    case Op::bit_or: return "{0} | {1}";
    case Op::bit_xor: return "{0} ^ {1}";
    case Op::shift_left: return "{0} << {1}";
    case Op::shift_right: return "{0} >> {1}";
    case Op::less: return "{0} < {1}";
    case Op::less_equal: return "{0} <= {1}";
    case Op::equal: return "{0} == {1}";
    case Op::select: return "{0} ? {1} : {2}";
    default: fail("opcode {} has no CUDA expression", static_cast<int>(op));
  }
}

std::string_view type_name(Scalar type) {
  constexpr std::array<std::string_view, 9> names{"bool", "u8", "i16", "u16", "i32", "i64", "i128", "f32", "f64"};
  return names.at(static_cast<std::size_t>(type));
}

// NVRTC follows each variable's initialiser back through those that it names, in a time that is exponential in the
// length of a formula. It does not follow assignments.
std::string definition(std::string_view type, std::string_view name, std::string_view value) {
  return fmt::format("      {0} {1}; {1} = {2};\n", type, name, value);
}

bool is_immediate(const Instruction& instruction) {
  return instruction.op == Op::constant || instruction.op == Op::param || instruction.op == Op::item;
}

bool casts_small_f32(const ir::Program& program, Id id) {
  if (program[id].op != Op::cast || program[id].type != Scalar::i32) return false;
  const Instruction& from = program[program[id].args[0]];
  return from.type == Scalar::f32 && is_small(from);
}

std::string buffer_item(int buffer, std::string_view item) {
  return item == "item" ? fmt::format("own[{}], 0", buffer) : fmt::format("a.buffers[{}], {}", buffer, item);
}

std::string element_address(const plan::Kernel& kernel, int buffer, int channel, std::string_view item,
                            std::string_view y, std::string_view x) {
  const Format& format = kernel.buffers[buffer].format;
  return fmt::format("element_of<{}, {}, strided>({}, {}, {}, {})", name_of(format.type),
                     format.planar ? 1 : format.channels, buffer_item(buffer, item), y, x, channel);
}

std::string expression(const plan::Kernel& kernel, const ir::Program& program, Id id, const Namer& name) {
  const Instruction& instruction = program[id];
  const int imm = instruction.imm[0];
  const auto arg = [&](int k) { return instruction.args[k] == ir::none ? std::string() : name(instruction.args[k]); };
  switch (instruction.op) {
    case Op::constant: return literal(instruction.type, instruction.facts.low);
    case Op::param: return fmt::format("a.params[{}].{}", imm, type_name(instruction.type));
    case Op::item: return "item";
    case Op::counter: return imm == 0 ? "inner" : "outer";
    case Op::load:
      return fmt::format("decode({}({}))", is_direct(program, id) ? "*" : "read_only",
                         element_address(kernel, imm, instruction.imm[1], arg(2), arg(1), arg(0)));
    case Op::lookup: return fmt::format("tables[{}][{}]", imm, arg(0));
    case Op::narrow: return fmt::format("decode(encode<{}>({}))", name_of(static_cast<Type>(imm)), arg(0));
    case Op::cast: return cast(program, id, arg(0));
    case Op::bitcast: return fmt::format("bit_cast<{}>({})", type_name(instruction.type), arg(0));
    case Op::fold:
      if (static_cast<Border>(imm) == Border::replicate) return fmt::format("clamp_index({}, {})", arg(0), arg(1));
      return fmt::format("fold_coordinate({}, {}, {})", arg(0), arg(1), imm);
    default: break;
  }
  if (instruction.op == Op::max && instruction.type == Scalar::i32 && program[instruction.args[1]].facts.within(0, 0)) {
    return fmt::format("not_negative({})", arg(0));
  }
  const auto operand = [&](int k) -> const Instruction& { return program[instruction.args[k]]; };
  if (instruction.op == Op::divide && is_tame_division(operand(0), operand(1))) {
    return operand(0).facts.within(1, 1) ? fmt::format("tame_reciprocal({})", arg(1))
                                         : fmt::format("tame_quotient({}, {})", arg(0), arg(1));
  }
  if (instruction.op == Op::sqrt && instruction.type == Scalar::f32 && operand(0).facts.whole &&
      operand(0).facts.within(0, 0x1p60))
    return fmt::format("tame_root({})", arg(0));
  if (instruction.op == Op::multiply && instruction.type == Scalar::i64) {
    if (operand(0).facts.within(0, 0xffffffff) && operand(1).facts.within(0, 0xffffffff))
      return fmt::format("wide_product({}, {})", arg(0), arg(1));
    return fmt::format("i64(u64({}) * u64({}))", arg(0), arg(1));  // wraps, as on the CPU
  }
  if (instruction.op == Op::round && instruction.type == Scalar::f32 && is_small(program[instruction.args[0]])) {
    return fmt::format("round_small({})", arg(0));
  }
  return fmt::format(fmt::runtime(pattern(instruction.op)), arg(0), arg(1), arg(2));
}

}  // namespace onepass::cuda
