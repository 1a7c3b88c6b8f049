#include "ops/statistics/totals.hpp"

#include <limits>

namespace onepass::ops {
namespace {
using ir::Op;

class WholeTotals : public Totals {
 public:
  using Totals::Totals;

  Pixel read(int input) override { return scope().read(input); }

  Pixel anchor(int input) override {
    if (spec().anchor == 0) return scope().read(input, 0, 0);
    const auto coordinate = [&](int axis) {
      return cast(min(scope().read(spec().anchor + axis, 0, 0)[0], std::numeric_limits<i32>::max()), Scalar::i32);
    };
    // A position past 32 bits was clamped, and so may not be selected.
    const Value selected = scope().read(spec().mask, coordinate(0), coordinate(1))[0] > 0;
    Pixel pixel = scope().read(input, coordinate(0), coordinate(1));
    for (Value& value : pixel) value = select(selected, value, 0);
    return pixel;
  }

  Value real_sum(const Value& term) override { return unary(Op::sum, masked(term, 0), Scalar::f64); }

  Found extreme(const Value& term, bool greatest) override {
    if (spec().mask == 0 || is_real(term.type()))
      return first_extreme(masked(term, std::numeric_limits<Number>::quiet_NaN()), greatest);
    // Integers have no spare value. If the worst one wins, then every selected pixel has it.
    const ir::Facts range = ir::Facts::of(term.type());
    const Number worst = greatest ? range.low : range.high;
    const Found found = first_extreme(masked(term, worst), greatest);
    const Found selected = first_extreme(masked(scope().constant(Scalar::f32, 1), 0), true);
    return {found.value,
            select(equal(found.value, worst), select(selected.value > 0, selected.position, -1), found.position)};
  }

  Pixel coordinates(const Value& position) override {
    const Value width = extent(graph::width_slot);
    return {max(position, 0) % width, max(position, 0) / width};
  }

 private:
  Value masked(const Value& term, Number otherwise) {
    return spec().mask == 0 ? term : select(read(spec().mask)[0] > 0, term, otherwise);
  }

  static Found first_extreme(const Value& term, bool greatest) {
    return {unary(greatest ? Op::greatest : Op::least, term, term.type()),
            unary(greatest ? Op::greatest_at : Op::least_at, term, Scalar::i64)};
  }

  Value integer_sum(const Value& term) override {
    // No array is long enough for such small terms to overflow an i64.
    return unary(Op::sum, masked(term, 0), term.facts().magnitude() <= 0x1p16 ? Scalar::i64 : Scalar::i128);
  }

  Value unmasked_count() override { return extent(graph::width_slot) * extent(graph::height_slot); }
};

}  // namespace

Value Totals::count() {
  if (!count_) count_ = spec_.mask == 0 ? unmasked_count() : exact_sum(scope_.constant(Scalar::f32, 1));
  return *count_;
}

Value Totals::exact_sum(const Value& term) {
  // The back ends add f32 terms exactly only up to 16 bits.
  return integer_sum(is_real(term.type()) && term.facts().magnitude() > 0x1p16 ? cast(term, Scalar::i32) : term);
}

Value Totals::peak(const Value& term) {
  const auto greatest = [&](const Value& candidate) {
    const Found found = extreme(candidate, true);
    return select(found.position >= 0, found.value, 0);
  };
  if (is_integer(type())) return greatest(term);
  // Without their signs, floats are ordered as their bits are, with NaN above infinity.
  const Scalar bits = term.type() == Scalar::f32 ? Scalar::i32 : Scalar::i64;
  return bitcast(greatest(bitcast(term, bits) & ir::Facts::of(bits).high), term.type());
}

Pixel whole_formula(Scope& scope) {
  WholeTotals totals(scope);
  return totals.spec().statistic(totals);
}

}  // namespace onepass::ops
