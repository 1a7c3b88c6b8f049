// Where every channel goes through the same formula alone, with the same numbers, packed pixels need not be taken
// apart: a row is then one channel that is several times as long.
#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace onepass::cpu {

/// The kernel over such rows, if there is one. The buffers that it walks have one channel.
std::optional<plan::Kernel> elementwise_form(const plan::Kernel& kernel);

/// Changes the bindings of `kernel` into those of its elementwise form, unless an array has gaps between its pixels.
bool bind_elementwise(const plan::Kernel& kernel, const plan::Kernel& form, device::Bindings& bindings);

}  // namespace onepass::cpu
