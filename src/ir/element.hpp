// How elements travel through formulas. Storage types appear only at loads and stores; between them a value rides in
// a "carrier" that holds it exactly. Integers up to 16 bits ride in f32, where both devices are fastest.
#pragma once

#include "ir/value.hpp"

namespace onepass::ir {

/// What a load gives and a store takes.
Scalar stored_as(Type type);
Scalar carrier_of(Type type);
/// The float in which weighted sums of `type` are formed.
Scalar real_of(Type type);

/// Rounds and saturates to a value that `type` holds, in its carrier. Every step ends with this, which is why fusion
/// never changes a result.
Value to_element(const Value& value, Type type);
Pixel to_elements(Pixel pixel, Type type);

}  // namespace onepass::ir
