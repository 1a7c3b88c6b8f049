// A block of device memory that remembers which queues use it. That orders work across streams without the user's
// help, and keeps the memory until the last of that work is done.
#pragma once

#include <mutex>

#include "device/queue.hpp"

namespace onepass::device {

enum class Access : std::uint8_t { read, write };

class Buffer {
 public:
  Buffer(const std::shared_ptr<Queue>& queue, i64 bytes);
  /// Stands for memory that someone else owns.
  explicit Buffer(Device device) : device_(device) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  std::byte* data() const { return data_; }
  i64 bytes() const { return bytes_; }
  Device device() const { return device_; }

  /// Call before queueing work: makes `queue` wait for conflicting work on other queues.
  void order(const std::shared_ptr<Queue>& queue, Access access);
  /// Call after queueing it. Any sooner, and another thread could wait for the queue before the work is in it.
  void record(const std::shared_ptr<Queue>& queue, Access access);

 private:
  /// The times are ticks of `clock_`.
  struct User {
    std::shared_ptr<Queue> queue;
    i64 last_write = 0;
    i64 last_use = 0;
    i64 after_writes = 0;
    i64 after_uses = 0;
  };
  User& user(const std::shared_ptr<Queue>& queue);

  Device device_;
  std::byte* data_ = nullptr;
  i64 bytes_ = 0;
  std::mutex mutex_;
  std::vector<User> users_;
  i64 clock_ = 0;
};

/// A dense array whose contents are undefined until written.
Array allocate_array(const Shape& shape, const std::shared_ptr<Queue>& queue);
/// For an array from `allocate_array`, on the same queue.
void zero_dense(const Array& array, const std::shared_ptr<Queue>& queue);

/// Throws unless the array is on the queue's device.
void check_device(const Array& array, const Queue& queue);

}  // namespace onepass::device
