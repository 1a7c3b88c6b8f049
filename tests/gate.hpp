#pragma once

#include "support.hpp"

namespace onepass::test {

/// Holds a stream back until opened, so that a test decides what is still pending. Loading a kernel may wait for the
/// whole GPU, so a test uses each kernel once before it closes a gate.
class Gate {
 public:
  explicit Gate(const Stream& stream) {
    stream.call([opened = opener_->get_future().share()] { opened.wait(); });
  }
  /// Breaking the promise wakes the stream, so a failed test opens the gate too.
  void open() { opener_.reset(); }

 private:
  std::optional<std::promise<void>> opener_{std::in_place};
};

}  // namespace onepass::test
