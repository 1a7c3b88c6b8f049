#include "ir/value.hpp"

#include "base/fail.hpp"

namespace onepass::ir {
namespace {

/// The id of `value` as an operand beside `typed`.
Id operand(const Value& value, const Value& typed) {
  const Value resolved = value.like(typed);
  if (resolved.type() != typed.type()) fail("a formula mixes types without a cast");
  return resolved.id();
}

}  // namespace

Value Value::like(const Value& other) const {
  return is_literal() ? Value(other.builder(), other.builder().constant(other.type(), literal_)) : *this;
}

Value unary(Op op, const Value& a, Scalar type, int imm) {
  return {a.builder(), a.builder().apply(op, type, {a.id(), none, none}, imm)};
}

Value binary(Op op, const Value& a, const Value& b, int imm) {
  const Value& typed = a.is_literal() ? b : a;
  const bool compares = op == Op::less || op == Op::less_equal || op == Op::equal;
  return {typed.builder(), typed.builder().apply(op, compares ? Scalar::boolean : typed.type(),
                                                 {operand(a, typed), operand(b, typed), none}, imm)};
}

Value fma(const Value& a, const Value& b, const Value& c) {
  return {a.builder(), a.builder().apply(Op::fma, a.type(), {a.id(), operand(b, a), operand(c, a)})};
}

Value select(const Value& condition, const Value& chosen, const Value& otherwise) {
  const Value& typed = chosen.is_literal() ? otherwise : chosen;
  return {typed.builder(), typed.builder().apply(Op::select, typed.type(),
                                                 {condition.id(), operand(chosen, typed), operand(otherwise, typed)})};
}

}  // namespace onepass::ir
