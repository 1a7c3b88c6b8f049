// Cuts a kernel's work into tiles and spreads them over the threads.
#pragma once

#include "cpu/worker.hpp"

namespace onepass::cpu {

/// A kernel with its bindings, in the form that suits them best.
class Launch {
 public:
  Launch(std::shared_ptr<const Compiled> compiled, device::Bindings bindings);

  const plan::Kernel& kernel() const { return *form_->kernel; }
  const device::Bindings& bindings() const { return bindings_; }
  /// Whether it takes less time than waking a thread. It then runs on the calling one alone.
  bool is_brief() const { return is_brief_; }
  void run() const;

 private:
  std::shared_ptr<const Compiled> compiled_;
  const Compiled* form_;
  device::Bindings bindings_;
  bool is_brief_;
};

}  // namespace onepass::cpu
