#include "ir/facts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/element.hpp"

namespace onepass::ir {
namespace {

constexpr Number infinity = std::numeric_limits<Number>::infinity();
constexpr Facts unknown{-infinity, infinity, false, true};

bool finite(const Facts& facts) { return !facts.maybe_nan && std::isfinite(facts.magnitude()); }

Facts product(const Facts& a, const Facts& b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  // A negative number times zero is -0.
  return {low, high, a.whole && b.whole && ((a.low >= 0 && b.low >= 0) || a.low > 0 || b.low > 0)};
}

Facts arithmetic(Op op, const Facts& a, const Facts& b, const Facts& c) {
  if (!finite(a) || !finite(b) || !finite(c)) return unknown;
  switch (op) {
    case Op::add: return {a.low + b.low, a.high + b.high, a.whole && b.whole};
    case Op::subtract: return {a.low - b.high, a.high - b.low, a.whole && b.whole};
    case Op::multiply: return product(a, b);
    case Op::fma: return {product(a, b).low + c.low, product(a, b).high + c.high, a.whole && b.whole && c.whole};
    default: break;
  }
  if (b.low <= 0) return unknown;
  return {std::min(a.low / b.low, a.low / b.high), std::max(a.high / b.low, a.high / b.high)};
}

// A NaN constant's bounds are NaN, which fmin and fmax pass over. Where one operand is NaN the result is the other, so
// that one's whole range counts.
Facts extreme(Op op, const Facts& a, const Facts& b) {
  Facts facts{std::fmin(a.low, b.low), std::fmax(a.high, b.high), a.whole && b.whole, a.maybe_nan && b.maybe_nan};
  for (const Facts& bound : {a, b}) {
    if (bound.maybe_nan) continue;
    if (op == Op::min) facts.high = std::min(facts.high, bound.high);
    if (op == Op::max) facts.low = std::max(facts.low, bound.low);
  }
  return facts;
}

Facts exact_facts(const Instruction& instruction, const Facts& a, const Facts& b, const Facts& c) {
  switch (instruction.op) {
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::fma: return arithmetic(instruction.op, a, b, c);
    case Op::min:
    case Op::max: return extreme(instruction.op, a, b);
    case Op::negate: return {-a.high, -a.low, false, a.maybe_nan};
    case Op::abs: return {std::max({a.low, -a.high, Number{0}}), a.magnitude(), a.whole, a.maybe_nan};
    case Op::sqrt: return a.low >= 0 ? Facts{0, std::sqrt(a.high), false, a.maybe_nan} : unknown;
    case Op::floor: return {std::floor(a.low), std::floor(a.high), false, a.maybe_nan};
    case Op::round: return {std::rint(a.low), std::rint(a.high), finite(a), a.maybe_nan};
    case Op::narrow: return {-infinity, infinity, false, a.maybe_nan};
    case Op::select:
      return {std::fmin(b.low, c.low), std::fmax(b.high, c.high), b.whole && c.whole, b.maybe_nan || c.maybe_nan};
    case Op::bit_and: return b.low >= 0 ? Facts{0, b.high} : unknown;
    case Op::fold: return {0, b.high};
    case Op::cast:
    case Op::delay: return a;
    default: return unknown;
  }
}

}  // namespace

Facts Facts::of(Scalar type) {
  if (is_real(type)) return unknown;
  if (type == Scalar::boolean) return {0, 1, true};
  const Number limit = std::ldexp(Number{1}, 8 * size_of(type) - 1);
  return {-limit, limit - 1, true};
}

Facts Facts::of(Type type) { return is_integer(type) ? Facts{lowest_of(type), highest_of(type), true} : unknown; }

Number rounded_to(Scalar type, Number value) {
  if (type == Scalar::f32) return static_cast<float>(value);
  return type == Scalar::f64 ? static_cast<double>(value) : std::rint(value);
}

Facts infer_facts(const Program& program, const Instruction& instruction) {
  const auto operand = [&](int k) {
    return instruction.args[k] == none ? Facts{0, 0, true} : program[instruction.args[k]].facts;
  };
  Facts facts = exact_facts(instruction, operand(0), operand(1), operand(2));
  if (is_real(instruction.type)) {
    // Rounding is monotonic, so the rounded bounds still hold.
    facts.low = rounded_to(instruction.type, facts.low);
    facts.high = rounded_to(instruction.type, facts.high);
    facts.whole = facts.whole && finite(facts);
    return facts;
  }
  const Facts all = Facts::of(instruction.type);
  facts = {std::floor(facts.low), std::ceil(facts.high), true, facts.maybe_nan};
  return facts.within(all.low, all.high) ? facts : all;
}

}  // namespace onepass::ir
