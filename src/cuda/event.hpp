// A CUDA event, and work on the host that follows a point in a stream.
#pragma once

#include <functional>
#include <memory>

#include "cuda/driver.hpp"

namespace onepass::cuda {

/// The GPU's context must be current for each of these.
class CudaEvent {
 public:
  CudaEvent() { check(driver().event_create(&handle_, event_disable_timing), "create an event"); }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() { driver().event_destroy(handle_); }

  Handle handle() const { return handle_; }
  void record(Handle stream) const { check(driver().event_record(handle_, stream), "record an event"); }
  /// Also after a failure, since nothing is left to wait for.
  bool ready() const { return driver().event_query(handle_) != not_ready; }

 private:
  Handle handle_ = nullptr;
};

/// Runs `action` inside a CUDA callback, where it may call neither CUDA nor the user's code, nor be the last to hold
/// either's resources. Unlike cuLaunchHostFunc, such a callback is still made when the device has failed.
void in_callback(Handle stream, std::function<void(Status)> action);

/// Runs `action` once the stream gets there, with the device's failure if it has one. A CUDA callback may not call
/// CUDA, so it only passes the action to a thread of ours.
void after_stream(Handle stream, std::function<void(std::exception_ptr)> action);

/// The graph that `stream` is capturing keeps `owner` until it and its launches are gone.
void retain_in_capture(Handle stream, std::shared_ptr<const void> owner);

}  // namespace onepass::cuda
