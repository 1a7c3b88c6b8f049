#include <cmath>
#include <numbers>

#include "ir/approximate.hpp"
#include "ir/functions.hpp"

namespace onepass::ir {
namespace {

constexpr Number pi = std::numbers::pi_v<Number>;

/// A number of quarter turns, and a rest of at most about an eighth of a turn, in radians.
struct Angle {
  Value quarters;
  Value rest;
};

Angle reduce_by_subtraction(const Value& x) {
  using Parts = std::array<double, 3>;
  const Parts half_pi = by_width(x, Parts{0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50},
                                 Parts{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110});
  const Whole quarters = nearest_whole(x, 2 / pi);
  Value rest = x;
  for (const double part : half_pi) rest = fma(quarters.real, -part, rest);
  return {quarters.integer, rest};
}

/// For any f32. Its product with 28 bits of 1 / 2pi is exact in f64, so whole turns can be dropped from each.
Angle reduce_in_f64(const Value& x) {
  constexpr std::array digits{0x28be60d, 0xb939105, 0x4a7f09d, 0x5f47d4d, 0x377036d, 0x8a5664f, 0x10e4107};
  const Value wide = cast(x, Scalar::f64);
  Value turns;
  for (int k = 0; k < std::ssize(digits); ++k) {
    const Value product = wide * std::ldexp(digits[k], -28 * (k + 1));
    turns = k == 0 ? product - round(product) : turns + (product - round(product));
  }
  const Whole quarters = nearest_whole(turns, 4);
  return {cast(quarters.integer & 3, Scalar::i32), cast(fma(turns, 4, -quarters.real) * (pi / 2), Scalar::f32)};
}

Angle reduce(const Value& x) {
  const Number limit = by_width(x, 0x1p16, 0x1p48);
  const Angle near = reduce_by_subtraction(x);
  if (x.facts().magnitude() <= limit) return near;
  // The test comes first, so that back ends can skip the code that depends on it.
  const Value is_far = abs(x) > limit;
  if (x.type() == Scalar::f64) return {near.quarters, select(is_far, not_a_number, near.rest)};
  const Angle far = reduce_in_f64(x);
  return {select(is_far, far.quarters, near.quarters), select(is_far, far.rest, near.rest)};
}

Value sine_of(const Value& quarters, const Value& rest) {
  const auto odd_part = [](Number square) { return (std::sin(std::sqrt(square)) / std::sqrt(square) - 1) / square; };
  const auto even_part = [](Number square) { return -2 * std::pow(std::sin(std::sqrt(square) / 2), 2) / square; };
  const Value square = rest * rest;
  const Number reach = by_width(rest, 0.63L, 0.66L);
  const Value sine = fma(rest * square, polynomial(square, {odd_part, 0, reach, 4, 7}), rest);
  const Value cosine = fma(square, polynomial(square, {even_part, 0, reach, 4, 7}), 1);
  const Value size = select(equal(quarters & 1, 0), sine, cosine);
  return select(equal(quarters & 2, 0), size, -size);
}

/// Beyond a sixteenth of a turn from an axis, an angle is measured from the diagonal.
struct Slope {
  Value diagonal;
  Value tangent;
};

Slope reduce_slope(const Value& across, const Value& up) {
  constexpr double limit = 0.4375;
  const auto is_tame = [](const Value& side) { return side.facts().whole && side.facts().high < 0x1p30; };
  const bool tame = is_tame(across) && is_tame(up);
  Value low = tame ? min(across, up) : select(up > across, across, up);
  Value high = tame ? max(across, up) : select(up > across, up, across);
  if (!tame) {
    // A power of two keeps clear of overflow and of subnormals, and changes nothing else.
    const Value scale = select(high > 0x1p60, Value(0.25).like(high), 0x1p30);
    low = low * scale;
    high = high * scale;
  }
  const Value diagonal = low > high * limit;
  const Value rise = select(diagonal, low - high, low);
  const Value run = select(diagonal, low + high, high);
  // Two zeros or two infinities have no quotient.
  if (tame) return {diagonal, rise / max(run, 1)};
  return {diagonal | (equal(low, infinite) & equal(high, infinite)), select(equal(low, high), 0, rise / run)};
}

}  // namespace

Value sin(const Value& x) {
  const auto [quarters, rest] = reduce(x);
  return select(equal(x, 0), x, sine_of(quarters, rest));
}

Value cos(const Value& x) {
  const auto [quarters, rest] = reduce(x);
  return sine_of(quarters + 1, rest);
}

Value atan2(const Value& y, const Value& x) {
  const Value across = abs(x.like(y));
  const Value up = abs(y.like(x));
  const Value steep = up > across;
  const auto [diagonal, t] = reduce_slope(across, up);
  const auto odd_part = [](Number square) { return (std::atan(std::sqrt(square)) / std::sqrt(square) - 1) / square; };
  Value angle = fma(t * t * t, polynomial(t * t, {odd_part, 0, 0.192L, 5, 12}), t);
  angle = select(diagonal, angle + pi / 4, angle);
  angle = select(steep, pi / 2 - angle, angle);
  if (!x.is_literal() || x.like(y).facts().low <= 0) angle = select(sign_bit(x.like(y)), pi - angle, angle);
  return copy_sign(angle, y.like(x));
}

}  // namespace onepass::ir
