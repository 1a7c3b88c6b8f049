// Each source file registers its own steps, under their heading on the reference page.
#pragma once

#include <onepass/descriptor.hpp>

#include "base/registry.hpp"

namespace onepass::ops {

using Family = Registration<std::vector<Descriptor> (*)()>;

/// For steps that only move pixels, and so treat every channel alike.
inline constexpr Traits moves_pixels{.complex = true, .sees_alpha = true};

}  // namespace onepass::ops
