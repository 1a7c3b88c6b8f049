// Keeps other libraries' memory until the work that uses it is done.
#pragma once

#include <onepass/stream.hpp>

namespace onepass::python {

/// Keeps `owner` until the work given to the stream so far is done, or as long as the graph that it is captured in.
void keep_until_done(const Stream& stream, std::shared_ptr<const void> owner);

/// Makes the interpreter's exit give back what is kept before it runs the handlers registered so far. A library shuts
/// down in its handler, and expects its arrays to be gone by then.
void give_back_first_at_exit();

}  // namespace onepass::python
