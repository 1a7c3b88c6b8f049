// Moves work on small whole numbers from 32-bit values to 8- and 16-bit ones, of which a vector holds more. No result
// changes. A comparison then gives 0 or 1 in the type that it compares, and a select takes its condition in its own.
// A `round` of an i16 divides it by 2 to the power of a second operand.
#pragma once

#include <optional>

#include "ir/program.hpp"

namespace onepass::ir {

/// For each output, the type to give it, which holds its values; or none, to leave it in the one that it is made in.
using OutputTypes = std::vector<std::optional<Scalar>>;

/// Gives each output the type that it has in `program`.
OutputTypes own_types(const Program& program);

/// The inputs arrive as `input_type`, if there is one. A cast from f32 to a narrow type rounds and saturates,
/// and takes NaN to 0.
Program narrowed(const Program& program, const OutputTypes& outputs, std::optional<Scalar> input_type = {});

/// The narrow type in which all the inputs are best taken, if any.
/// Up to `byte_taps` taps of a channel may each widen their own bytes.
std::optional<Scalar> best_input_type(const Program& program, const OutputTypes& outputs, int byte_taps);

}  // namespace onepass::ir
