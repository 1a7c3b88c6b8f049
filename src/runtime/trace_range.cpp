#include "runtime/trace_range.hpp"

#ifdef ONEPASS_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace onepass::runtime {

#ifdef ONEPASS_WITH_NVTX
TraceRange::TraceRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
TraceRange::~TraceRange() { nvtxRangePop(); }
#else
TraceRange::TraceRange(const std::string& /*name*/) {}
TraceRange::~TraceRange() = default;
#endif

}  // namespace onepass::runtime
