// The CPU's code for opaque nodes. Each lives under algorithms/, and runs on its stream's thread.
#pragma once

#include "plan/call.hpp"

namespace onepass::cpu {

using Algorithm = Registration<void (*)(const plan::Call& call)>;

}  // namespace onepass::cpu
