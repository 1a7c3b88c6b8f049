// Each opcode as a loop over blocks of fixed length, which the compiler vectorises for each of Highway's targets.
#include <bit>
#include <cmath>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "base/fold.hpp"
#include "cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {
using ir::Op;

/// Stands for a block whose lanes are all alike, and keeps it in a register.
template <class T>
struct Repeated {
  T value;
  T operator[](int /*lane*/) const { return value; }
  void operator+=(std::ptrdiff_t /*lanes*/) {}
};

template <auto formula, class A, class B, class C>
HWY_INLINE auto on_lane(const A* a, B b, const C* c, int i) {
  if constexpr (std::is_invocable_v<decltype(formula), A>) {
    return formula(a[i]);
  } else if constexpr (std::is_invocable_v<decltype(formula), A, decltype(b[0])>) {
    return formula(a[i], b[i]);
  } else {
    return formula(a[i], b[i], c[i]);
  }
}

template <auto formula, class Out, class A, class B, class C>
HWY_INLINE void over_block(Out* __restrict out, const A* __restrict a, B b, const C* __restrict c) {
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (int i = 0; i < block_lanes; ++i) out[i] = on_lane<formula>(a, b, c, i);
}

template <auto formula, class Out, class A = Out, class B = A, class C = B>
void over_row(const Operands& operands, const std::array<int, 3>& steps) {
  const auto* a = static_cast<const A*>(operands.in[0]);
  const auto* c = static_cast<const C*>(operands.in[2]);
  auto* out = static_cast<Out*>(operands.out);
  const auto loop = [&](auto b) {
    const std::ptrdiff_t a_step = steps[0];
    const std::ptrdiff_t b_step = steps[1];
    const std::ptrdiff_t c_step = steps[2];
    for (const Out* end = out + operands.lanes; out < end; out += block_lanes, a += a_step, b += b_step, c += c_step) {
      over_block<formula>(out, a, b, c);
    }
  };
  const auto* b = static_cast<const B*>(operands.in[1]);
  if (operands.lanes == 1) return void(*out = on_lane<formula>(a, b, c, 0));
  // Weights and other numbers mostly come second.
  if constexpr (std::is_same_v<B, f32> && !std::is_invocable_v<decltype(formula), A>) {
    if (steps[1] == 0) return loop(Repeated<B>{*b});
  }
  loop(b);
}

template <class T>
struct Formulas {
  using Bits = std::conditional_t<sizeof(T) == 4, i32, i64>;
  static constexpr bool real = std::is_floating_point_v<T>;

  static T copy(T a) { return a; }
  static T add(T a, T b) { return a + b; }
  static T subtract(T a, T b) { return a - b; }
  static T multiply(T a, T b) { return a * b; }
  // Lanes past the row's end hold anything, and must not trap.
  static T divide(T a, T b) { return real || (b != 0 && b != -1) ? a / b : -a; }
  static T remainder(T a, T b) { return b > 0 ? a % b : 0; }
  static T fma(T a, T b, T c) { return std::fma(a, b, c); }
  static T integer_fma(T a, T b, T c) { return a * b + c; }
  static T negate(T a) { return -a; }
  static T integer_abs(T a) { return a < 0 ? -a : a; }
  static T real_abs(T a) { return std::abs(a); }
  static T sqrt(T a) { return std::sqrt(a); }
  static T floor(T a) { return std::floor(a); }
  static T round(T a) { return std::rint(a) + 0; }
  static T round_off(T a, T bits) { return (a + ((1 << (bits & 15)) - 1) / 2 + (a >> (bits & 15) & 1)) >> (bits & 15); }
  static T min(T a, T b) { return a < b ? a : b; }
  static T max(T a, T b) { return a > b ? a : b; }
  static T careful_min(T a, T b) {
    const T tie = std::bit_cast<T>(std::bit_cast<Bits>(a) | std::bit_cast<Bits>(b));
    return std::isnan(b) ? a : a == b ? tie : min(a, b);
  }
  static T careful_max(T a, T b) {
    const T tie = std::bit_cast<T>(std::bit_cast<Bits>(a) & std::bit_cast<Bits>(b));
    return std::isnan(b) ? a : a == b ? tie : max(a, b);
  }
  static T bit_and(T a, T b) { return a & b; }
  static T bit_or(T a, T b) { return a | b; }
  static T bit_xor(T a, T b) { return a ^ b; }
  static T shift_left(T a, T b) { return a << (b & (8 * sizeof(T) - 1)); }
  static T shift_right(T a, T b) { return a >> (b & (8 * sizeof(T) - 1)); }
  static i32 less(T a, T b) { return a < b; }
  static i32 less_equal(T a, T b) { return a <= b; }
  static i32 equal(T a, T b) { return a == b; }
  static T select(i32 condition, T a, T b) { return condition != 0 ? a : b; }

  template <class From>
  static T cast(From a) {
    if constexpr (std::is_floating_point_v<From> && !real) a = std::rint(a);
    return static_cast<T>(a);
  }
};

template <class Half>
f32 through(f32 a) {
  return widen(narrow<Half>(a));
}

template <int Mode>
i32 fold(i32 coordinate, i32 size) {
  return fold_coordinate(coordinate, size, Mode);
}

template <class T>
RowOp real_op(const ir::Program& program, const ir::Instruction& instruction) {
  using F = Formulas<T>;
  const bool careful = instruction.args[1] != ir::none && !orders_plainly(program, instruction);
  switch (instruction.op) {
    case Op::fma: return over_row<F::fma, T>;
    case Op::abs: return over_row<F::real_abs, T>;
    case Op::sqrt: return over_row<F::sqrt, T>;
    case Op::floor: return over_row<F::floor, T>;
    case Op::round: return over_row<F::round, T>;
    case Op::min: return careful ? over_row<F::careful_min, T> : over_row<F::min, T>;
    case Op::max: return careful ? over_row<F::careful_max, T> : over_row<F::max, T>;
    case Op::bitcast: return over_row<F::copy, T>;
    case Op::narrow:
      return static_cast<Type>(instruction.imm[0]) == Type::f16 ? over_row<through<f16>, f32>
                                                                : over_row<through<bf16>, f32>;
    default: return nullptr;
  }
}

/// The operations that are the same for integers of every width.
template <class T>
RowOp any_width_op(Op op) {
  using F = Formulas<T>;
  switch (op) {
    case Op::abs: return over_row<F::integer_abs, T>;
    case Op::min: return over_row<F::min, T>;
    case Op::max: return over_row<F::max, T>;
    case Op::bit_and: return over_row<F::bit_and, T>;
    case Op::bit_or: return over_row<F::bit_or, T>;
    case Op::bit_xor: return over_row<F::bit_xor, T>;
    default: return nullptr;
  }
}

template <class T>
RowOp integer_op(const ir::Instruction& instruction) {
  using F = Formulas<T>;
  constexpr std::array<RowOp, 5> folds{over_row<fold<0>, i32>, nullptr, over_row<fold<2>, i32>, over_row<fold<3>, i32>,
                                       over_row<fold<4>, i32>};
  switch (instruction.op) {
    case Op::remainder: return over_row<F::remainder, T>;
    case Op::shift_left: return over_row<F::shift_left, T>;
    case Op::shift_right: return over_row<F::shift_right, T>;
    case Op::bitcast: return over_row<F::copy, T>;
    case Op::fold: return folds.at(instruction.imm[0]);
    default: return any_width_op<T>(instruction.op);
  }
}

/// `T` is the type of the operands.
template <class T>
struct Finder {
  using F = Formulas<T>;

  static RowOp find(const ir::Program& program, const ir::Instruction& instruction) {
    switch (instruction.op) {
      case Op::add: return over_row<F::add, T>;
      case Op::subtract: return over_row<F::subtract, T>;
      case Op::multiply: return over_row<F::multiply, T>;
      case Op::divide: return over_row<F::divide, T>;
      case Op::negate: return over_row<F::negate, T>;
      case Op::less: return over_row<F::less, i32, T>;
      case Op::less_equal: return over_row<F::less_equal, i32, T>;
      case Op::equal: return over_row<F::equal, i32, T>;
      case Op::select: return over_row<F::select, T, i32, T>;
      case Op::cast:
        return visit_scalar(instruction.type,
                            []<class To>(To) -> RowOp { return over_row<Formulas<To>::template cast<T>, To, T>; });
      default: break;
    }
    if constexpr (F::real) {
      return real_op<T>(program, instruction);
    } else {
      return integer_op<T>(instruction);
    }
  }
};

template <class T>
RowOp narrow_op(Op op) {
  using F = Formulas<T>;
  switch (op) {
    case Op::add: return over_row<F::add, T>;
    case Op::subtract: return over_row<F::subtract, T>;
    case Op::multiply: return over_row<F::multiply, T>;
    case Op::fma: return over_row<F::integer_fma, T>;
    case Op::round: return over_row<F::round_off, T>;
    case Op::less: return over_row<F::less, T>;
    case Op::less_equal: return over_row<F::less_equal, T>;
    case Op::equal: return over_row<F::equal, T>;
    case Op::select: return over_row<F::select, T>;
    default: return any_width_op<T>(op);
  }
}

}  // namespace

RowOp row_op(const ir::Program& program, ir::Id id) {
  const ir::Instruction& instruction = program[id];
  if (is_narrow(instruction.type))
    return (instruction.type == ir::Scalar::u8    ? narrow_op<u8>
            : instruction.type == ir::Scalar::i16 ? narrow_op<i16>
                                                  : narrow_op<u16>)(instruction.op);
  const ir::Scalar type = program[instruction.args[instruction.op == Op::select ? 1 : 0]].type;
  return visit_scalar(type, [&]<class T>(T) { return Finder<T>::find(program, instruction); });
}

RowOp copy(ir::Scalar type) {
  if (is_narrow(type))
    return type == ir::Scalar::u8 ? over_row<Formulas<u8>::copy, u8> : over_row<Formulas<i16>::copy, i16>;
  return visit_scalar(type, []<class T>(T) -> RowOp { return over_row<Formulas<T>::copy, T>; });
}

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(row_op);
HWY_EXPORT(copy);

RowOp find_row_op(const ir::Program& program, ir::Id id) {
  const RowOp found = HWY_DYNAMIC_DISPATCH(row_op)(program, id);
  if (found == nullptr) fail("opcode {} has no CPU kernel", static_cast<int>(program[id].op));
  return found;
}

bool orders_plainly(const ir::Program& program, const ir::Instruction& instruction) {
  const ir::Facts& a = program[instruction.args[0]].facts;
  const ir::Facts& b = program[instruction.args[1]].facts;
  const bool b_wins_zero_ties = b.low == b.high && std::signbit(b.low) == (instruction.op == ir::Op::min);
  return !b.maybe_nan && ((a.whole && b.whole) || b.low > 0 || b.high < 0 || b_wins_zero_ties);
}

RowOp find_copy(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(copy)(type); }

}  // namespace onepass::cpu
#endif
