// Elementary functions of f32 and f64 values. They are made of ordinary opcodes, so both devices give the same bits.
// Each is within a few ulp, and treats NaN, infinities, zeros and subnormals as the C library does.
#pragma once

#include "ir/value.hpp"

namespace onepass::ir {

Value exp(const Value& x);
/// exp(x) - 1, accurate near 0.
Value expm1(const Value& x);
Value log(const Value& x);
/// log(1 + x), accurate near 0.
Value log1p(const Value& x);
/// Either may be a literal.
Value pow(const Value& base, const Value& exponent);
Value cbrt(const Value& x);
/// sqrt(x^2 + y^2), without overflow or underflow on the way.
Value hypot(const Value& x, const Value& y);
Value tanh(const Value& x);
Value erf(const Value& x);
/// 1 - erf(x), accurate for large x.
Value erfc(const Value& x);

// In radians. An f64 beyond 2^48 gives NaN. An f32 costs less if it is known to lie within 2^16: see `assume`.
Value sin(const Value& x);
Value cos(const Value& x);

/// Either may be a literal.
Value atan2(const Value& y, const Value& x);
inline Value atan(const Value& x) { return atan2(x, 1); }

/// Whether the sign bit is set, as it is in -0.
Value sign_bit(const Value& x);
Value copy_sign(const Value& magnitude, const Value& sign);
inline Value ceil(const Value& x) { return -floor(-x); }
inline Value trunc(const Value& x) { return copy_sign(floor(abs(x)), x); }

}  // namespace onepass::ir
