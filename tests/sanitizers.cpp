// oneTBB's library is not instrumented, so ThreadSanitizer cannot see how it orders a kernel's tiles. With one thread
// per kernel, everything that onepass itself synchronises is still checked.
#ifdef __SANITIZE_THREAD__
#include <tbb/global_control.h>

namespace {
const tbb::global_control& one_thread_per_kernel =
    *new tbb::global_control(tbb::global_control::max_allowed_parallelism, 1);
}
#endif
