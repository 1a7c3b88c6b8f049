// Host functions in a CUDA stream. They run on a thread of ours, never inside a CUDA callback, while the stream waits
// for a flag in pinned memory.
#pragma once

#include "cuda/gpu.hpp"
#include "device/failure.hpp"
#include "device/serial_thread.hpp"

namespace onepass::cuda {

class HostCalls : public std::enable_shared_from_this<HostCalls> {
 public:
  explicit HostCalls(Gpu& gpu) : gpu_(gpu) {}

  /// The GPU's context must be current.
  void enqueue(Handle stream, std::function<void()> function);
  std::exception_ptr failure() const { return failure_.get(); }

 private:
  Gpu& gpu_;
  device::SerialThread thread_;
  device::Failure failure_;
};

}  // namespace onepass::cuda
