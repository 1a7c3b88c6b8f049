// IR instructions as CUDA C++ expressions.
#pragma once

#include <functional>
#include <string>

#include "plan/plan.hpp"

namespace onepass::cuda {

using Namer = std::function<std::string(ir::Id)>;

std::string_view type_name(ir::Scalar type);
/// A line that gives a new variable its value.
std::string definition(std::string_view type, std::string_view name, std::string_view value);

/// Constants, params and the item need no variable: their expressions serve as names.
bool is_immediate(const ir::Instruction& instruction);

/// Everything but the values that a skeleton provides: coordinates, inputs and delays. Loads are of single elements.
std::string expression(const plan::Kernel& kernel, const ir::Program& program, ir::Id id, const Namer& name);

/// Whether this is a cast from f32 that the rounding trick can do.
bool casts_small_f32(const ir::Program& program, ir::Id id);

/// Two arguments that name one item of a buffer.
std::string buffer_item(int buffer, std::string_view item);

/// The address of one channel of a pixel.
std::string element_address(const plan::Kernel& kernel, int buffer, int channel, std::string_view item,
                            std::string_view y, std::string_view x);

/// The usual text of an operation, with {0} to {2} for its operands.
std::string_view pattern(ir::Op op);

}  // namespace onepass::cuda
