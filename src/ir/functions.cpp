// Exponentials, logarithms and the functions that follow from them.
#include "ir/functions.hpp"

#include <cmath>
#include <numbers>

#include "ir/approximate.hpp"

namespace onepass::ir {
namespace {

// ln 2 in two parts. The first is short, so that its product with any exponent is exact.
Number ln2_head(const Value& x) { return by_width(x, 0x1.62e4p-1L, 0x1.62e42fefa3p-1L); }
Number ln2_tail(const Value& x) { return by_width(x, 0x1.7f7d1cf79abcap-20L, 0x1.3de6af278ece6p-42L); }

/// Beyond this, exp is 0 or infinite.
Number exp_limit(const Value& x) { return by_width(x, 105, 746); }

/// 2^n, which must be a normal number.
Value power_of_two(const Value& n, const Value& like) {
  return bitcast((n + exponent_bias(like)) << fraction_bits(like), like.type());
}

/// x is n ln 2 + rest.
struct Octaves {
  Value n;
  Value rest;
};

Octaves octaves_of(const Value& x) {
  const Whole n = nearest_whole(x, std::numbers::log2e_v<Number>);
  return {n.integer, fma(n.real, -ln2_tail(x), fma(n.real, -ln2_head(x), x))};
}

Value small_expm1(const Value& x) {
  const auto beyond_linear = [](Number r) { return std::abs(r) < 1e-9L ? 0.5L : (std::expm1(r) - r) / (r * r); };
  return fma(x * x, polynomial(x, {beyond_linear, -0.35L, 0.35L, 5, 11}), x);
}

/// exp(head + tail), for a tail that is a rounding error of the head, or the literal 0.
Value exp_of_sum(const Value& head, const Value& tail) {
  auto [n, rest] = octaves_of(clamp(head, -exp_limit(head), exp_limit(head)));
  if (!tail.is_literal()) rest = rest + select(abs(head) < exp_limit(head), tail, 0);
  // Two factors reach the subnormals and infinity, with one rounding.
  const Value half = n >> 1;
  const Value result = (small_expm1(rest) + 1) * power_of_two(half, head) * power_of_two(n - half, head);
  return head.facts().maybe_nan ? select(is_number(head), result, head) : result;
}

/// |x| is 2^exponent * (1 + excess), with 1 + excess between the roots of 1/2 and 2.
struct Split {
  Value exponent;
  Value excess;
};

/// For a positive x that is not subnormal.
Split split_normal(const Value& x) {
  const int fraction = fraction_bits(x);
  const Number root_half_bits = std::rint(std::ldexp(exponent_bias(x) - 2 + std::numbers::sqrt2_v<Number>, fraction));
  const Value exponent = (bits_of(x) - root_half_bits) >> fraction;
  return {cast(assume(cast(exponent, Scalar::i32), -4096, 4096), x.type()),
          bitcast(bits_of(x) - (exponent << fraction), x.type()) - 1};
}

Split split(const Value& x) {
  const Number least_normal = std::ldexp(1.0L, 1 - exponent_bias(x));
  if (x.facts().whole || x.facts().low >= least_normal) return split_normal(abs(x));
  const int fraction = fraction_bits(x);
  const Value subnormal = abs(x) < least_normal;
  const auto [exponent, excess] = split_normal(select(subnormal, abs(x) * std::ldexp(1.0L, fraction), abs(x)));
  return {select(subnormal, exponent - fraction, exponent), excess};
}

/// With s = excess / (2 + excess), log(1 + excess) is 2s + s * log_correction(s).
Value log_correction(const Value& s, int extra_terms) {
  const auto series = [](Number square) {
    Number sum = 0;
    for (int k = 41; k >= 3; k -= 2) sum = sum * square + 2.0L / k;
    return sum;
  };
  return s * s * polynomial(s * s, {series, 0, 0.0295L, 3 + extra_terms, 7 + extra_terms});
}

Value log_of(const Split& parts) {
  const auto& [exponent, excess] = parts;
  if (excess.type() == Scalar::f32) {
    // So few terms cost less than the division below.
    const auto beyond_linear = [](Number at) { return (std::log1p(at) - at) / (at * at); };
    const Value small = fma(excess * polynomial(excess, {beyond_linear, -0.293L, 0.4143L, 9, 0}), excess, excess);
    return fma(exponent, std::numbers::ln2_v<Number>, small);
  }
  const Value s = excess / (excess + 2);
  // 2s is excess - s * excess, which leaves the largest term exact.
  const Value small = fma(s, log_correction(s, 0) - excess, exponent * ln2_tail(s)) + excess;
  return fma(exponent, ln2_head(s), small);
}

Value is_finite_and_positive(const Value& x) { return (x > 0) & (x < infinite); }

/// The logarithm of anything else.
Value extreme_log(const Value& x) { return select(x < 0, not_a_number, select(equal(x, 0), -infinite, x)); }

/// The logarithm of |x| as a head and a tail, since pow magnifies its error.
std::pair<Value, Value> long_log(const Value& x) {
  const auto [exponent, excess] = split(x);
  const Value reciprocal = 1 / (excess + 2);
  const Value s = excess * reciprocal;
  const Value s_error = fma(-s, excess, fma(s, -2, excess)) * reciprocal;
  const Value octaves = exponent * ln2_head(x);
  const Value rough = fma(s, 2, octaves);
  const Value errors = fma(exponent, ln2_tail(x), fma(s_error, fma(s + s, s, 2), fma(s, 2, octaves - rough)));
  const Value rest = fma(s, log_correction(s, 1), errors);
  const Value head = rough + rest;
  return {select(is_finite_and_positive(abs(x)), head, extreme_log(abs(x))), (rough - head) + rest};
}

/// erfc(|x|). Without its factor exp(-x^2) it is smooth in (x - 3) / (x + 3).
Value gaussian_tail(const Value& x) {
  const auto smooth = [](Number t) {
    const Number at = 3 * (1 + t) / (1 - t);
    return std::erfc(at) * std::exp(at * at) * (at + 3);
  };
  const Number limit = by_width(x, 10.5L, 27.5L);
  const Value size = min(abs(x), limit);
  const Value reciprocal = 1 / (size + 3);
  const Value factor = polynomial(fma(size + size, reciprocal, -1), {smooth, -1, (limit - 3) / (limit + 3), 11, 25});
  const Value square = size * size;
  return factor * reciprocal * exp_of_sum(-square, fma(-size, size, square));
}

}  // namespace

Value sign_bit(const Value& x) { return bits_of(x) < 0; }

Value copy_sign(const Value& magnitude, const Value& sign) {
  const Value bit = bits_of(sign) & by_width(sign, -0x1p31, -0x1p63);
  return bitcast(bits_of(abs(magnitude.like(sign))) | bit, sign.type());
}

Value exp(const Value& x) { return exp_of_sum(x, 0); }

Value expm1(const Value& x) {
  const auto [n, rest] = octaves_of(clamp(x, -40, by_width(x, 89, 710)));
  const Value small = small_expm1(rest);
  // 2^n itself may overflow where the result does not.
  const Value half = power_of_two(n - 1, x);
  return select(abs(x) > 0, select(equal(n, 0), small, fma(half, small, half - 0.5) * 2), x);
}

Value log(const Value& x) {
  const Value ordinary = log_of(split(x));
  const Facts facts = x.facts();
  if (!facts.maybe_nan && facts.low > 0 && facts.high < infinite) return ordinary;
  return select(is_finite_and_positive(x), ordinary, extreme_log(x));
}

Value log1p(const Value& x) {
  const Value sum = x + 1;
  const auto [exponent, excess] = split_normal(sum);
  // What the sum lost in its rounding is put back. Scaling it is one more addition to an exponent's bits.
  const Value shift = bits_of(sum) - bits_of(excess + 1);
  const Value lost = (x - (sum - 1)) * bitcast(bits_of(Value(4).like(x)) - shift, x.type());
  const Value extreme = select(sum < 0, not_a_number, select(equal(sum, 0), -infinite, x));
  return select(is_finite_and_positive(sum) & !equal(x, 0), log_of({exponent, fma(lost, 0.25, excess)}), extreme);
}

Value pow(const Value& base, const Value& exponent) {
  const Value x = base.like(exponent);
  const Value y = exponent.like(base);
  const auto [head, tail] = long_log(x);
  const Value product = y * head;
  const Value size =
      select(equal(abs(x), 1) & is_number(y), 1, exp_of_sum(product, fma(y, tail, fma(y, head, -product))));
  const Value whole = equal(floor(y), y);
  const Value odd = whole & !equal(floor(y * 0.5), y * 0.5);
  const Value result = select(is_finite_and_positive(-x) & !whole, not_a_number, select(odd, copy_sign(size, x), size));
  return select(equal(x, 1) | equal(y, 0), 1, result);
}

Value cbrt(const Value& x) {
  const auto [exponent, excess] = split(x);
  const Whole third = nearest_whole(exponent, 1.0L / 3);
  const Value left_over = fma(third.real, -3, exponent);
  // The parabola through the base's powers -1, 0 and 1.
  const auto power = [&](Number base) {
    return fma(fma(left_over, (base + 1 / base) / 2 - 1, (base - 1 / base) / 2), left_over, 1);
  };
  const Value guess =
      polynomial(excess, {[](Number at) { return std::cbrt(1 + at); }, -0.3L, 0.42L, 5, 11}) * power(std::cbrt(2.0L));
  // One step of Newton's method doubles the correct bits.
  const Value square = assume(guess * guess, 0.25, 4);
  const Value root = fma(fma(-square, guess, (excess + 1) * power(2)), 1 / (square * 3), guess);
  return select(is_finite_and_positive(abs(x)), copy_sign(root * power_of_two(third.integer, x), x), x);
}

Value hypot(const Value& x, const Value& y) {
  const Value larger = max(abs(x), abs(y));
  const Number large = by_width(x, 0x1p50, 0x1p500);
  const Number step = by_width(x, 0x1p90, 0x1p600);
  const auto factor = [&](Number for_large) {
    return select(larger > large, for_large, select(larger < 1 / large, 1 / for_large, Value(1).like(x)));
  };
  const Value a = x * factor(1 / step);
  const Value b = y * factor(1 / step);
  return select(equal(larger, infinite), larger, sqrt(fma(a, a, b * b)) * factor(step));
}

Value tanh(const Value& x) {
  const Value grown = expm1(min(abs(x), 20) * 2);
  return select(is_number(x), copy_sign(grown / (grown + 2), x), x);
}

Value erf(const Value& x) {
  const auto ratio = [](Number square) { return std::erf(std::sqrt(square)) / std::sqrt(square) - 1; };
  return select(abs(x) >= 1, copy_sign(1 - gaussian_tail(x), x), fma(x, polynomial(x * x, {ratio, 0, 1, 7, 13}), x));
}

Value erfc(const Value& x) {
  const Value tail = gaussian_tail(x);
  return select(x < 0, 2 - tail, select(is_number(x), tail, x));
}

}  // namespace onepass::ir
