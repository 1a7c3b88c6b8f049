// A block of memory that remembers which queues use it. That orders work across streams without the user's help, and
// keeps the memory until the last of that work is done.
#pragma once

#include "base/fork.hpp"
#include "device/queue.hpp"

namespace onepass::device {

class Buffer {
 public:
  Buffer(const std::shared_ptr<Queue>& queue, i64 bytes, bool pinned);
  /// Stands for memory that someone else owns. `release`, if any, is called once its last work is done.
  Buffer(Device device, std::function<void()> release) : device_(device), release_(std::move(release)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  std::byte* data() const { return data_; }
  Device device() const { return device_; }
  bool pinned() const { return pinned_; }

  /// Makes `queue` wait for conflicting work on other queues. A wait captured in a graph orders only that graph.
  void order(const std::shared_ptr<Queue>& queue, Access access, bool capturing);
  void record(const std::shared_ptr<Queue>& queue, Access access);

 private:
  /// The times are ticks of `clock_`.
  struct User {
    std::shared_ptr<Queue> queue;
    i64 last_write = 0;
    i64 last_use = 0;
    i64 after_writes = 0;
    i64 after_uses = 0;
    /// On the CPU, where a stream fails alone, its later failure must not reach those who wait for these.
    std::shared_ptr<Mark> written = {};
    std::shared_ptr<Mark> used = {};
  };
  User& user(const std::shared_ptr<Queue>& queue);
  void free_memory();
  void call_release();

  Device device_;
  std::byte* data_ = nullptr;
  i64 bytes_ = 0;
  bool pinned_ = false;
  std::function<void()> release_;
  Mutex mutex_;
  std::vector<User> users_;
  i64 clock_ = 0;
};

/// An array whose contents are undefined until written.
Array allocate_array(const Shape& shape, const std::shared_ptr<Queue>& queue, Memory memory = Memory::linear);
/// For an array from `allocate_array`.
void zero_allocated(const Array& array, const std::shared_ptr<Queue>& queue);

/// Throws unless the array is on the queue's device.
void check_device(const Array& array, const Queue& queue);

/// Calls `copy(to, to_pitch, from, rows)` for each plane of each item, or once where both sides are dense.
using PlaneCopy = std::function<void(void*, i64, const void*, const Rows&)>;
void for_each_plane(void* to, const Strides& to_strides, const Array& from, const PlaneCopy& copy);

}  // namespace onepass::device
