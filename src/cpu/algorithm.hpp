// The CPU's code for opaque nodes. Each lives under algorithms/, and runs on its stream's thread.
#pragma once

#include "plan/call.hpp"

namespace onepass::cpu {

using Algorithm = Registration<void (*)(const plan::Call& call)>;

/// Undefined bytes from the device's pool, which spares them their page faults.
std::shared_ptr<void> borrow_scratch(i64 bytes);

}  // namespace onepass::cpu
