// Streams order work on a device, and events mark a point in one.
#pragma once

#include <memory>
#include <onepass/device.hpp>
#include <onepass/pending.hpp>

struct CUstream_st;

namespace onepass {

namespace device {
class Mark;
class Queue;
}  // namespace device

class Event {
 public:
  bool ready() const;
  /// Blocks until the work before the event is done, and throws if the device failed.
  void wait() const;

 private:
  friend class Stream;
  Event(std::shared_ptr<device::Mark> mark, Device device) : mark_(std::move(mark)), device_(device) {}

  std::shared_ptr<device::Mark> mark_;
  Device device_;
};

/// Runs work in the order it was given, without making the caller wait. Copies share one queue, any thread may use it,
/// and its work goes on after the last copy is dropped.
class Stream {
 public:
  Stream();
  explicit Stream(Device device);
  explicit Stream(std::shared_ptr<device::Queue> queue) : queue_(std::move(queue)) {}
  /// Queues work on the caller's `cudaStream_t`, which needs to live only as long as work is being given.
  static Stream wrap(CUstream_st* stream, Device device = Device::cuda());

  Device device() const;
  /// The `cudaStream_t`; null on the CPU.
  CUstream_st* native_handle() const;

  /// Blocks until the work given so far is done, and throws if it failed.
  void wait() const;
  /// The same, without blocking a thread.
  Pending<void> done() const;

  Event record() const;
  /// Later work waits for the event or for the other stream's work so far, on any device.
  void wait_for(const Event& event) const;
  void wait_for(const Stream& other) const { wait_for(other.record()); }

  /// Runs `function` on a thread of the library's, after earlier work and before later work. It must not use a GPU or
  /// wait for a stream. An exception from it fails the stream.
  void call(std::function<void()> function) const;

  const std::shared_ptr<device::Queue>& queue() const;

 private:
  std::shared_ptr<device::Queue> queue_;
};

}  // namespace onepass
