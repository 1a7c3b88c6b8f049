// Operands for steps that mix element types.
#pragma once

#include "ops/draft.hpp"

namespace onepass::ops {

/// The array as another element type, as `convert` gives it.
AnyExpr converted(const AnyExpr& array, Type type);
/// Likewise an operand, if it is an array.
Operand converted(const Operand& operand, Type type);

inline Type float_type(Scalar real) { return real == Scalar::f32 ? Type::f32 : Type::f64; }
/// The float in which `type` is computed: f32 for itself and for up to 16 bits, else f64.
inline Type real_type(Type type) { return float_type(ir::real_of(type)); }
/// Integers as their `real_type`, and floats as they are.
inline AnyExpr as_floats(const AnyExpr& array) {
  const Type type = array.shape().type;
  return is_integer(type) ? converted(array, real_type(type)) : array;
}

/// Where the input's alpha is hidden, so is the operand's.
AnyExpr like_input(const AnyExpr& operand, const Shape& input);
/// Adds an array of the input's size, whatever its type and channels, and returns its index.
int add_same_size(Draft& draft, std::string_view name, const AnyExpr& array);

/// The values that make one element: 2 if it is complex.
inline int parts_of(const Format& format) { return format.complex ? 2 : 1; }
/// The channels as users count them.
inline int channels_of(const Format& format) { return format.channels / parts_of(format); }

}  // namespace onepass::ops
