#include "device/buffer.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"

namespace onepass::device {

// Whole vectors, so that a kernel's aligned loads stay inside the allocation.
Buffer::Buffer(const std::shared_ptr<Queue>& queue, i64 bytes)
    : device_(queue->device()), bytes_(round_up(std::max<i64>(bytes, 1), 64)) {
  users_.push_back({queue, 1, 1});
  clock_ = 1;
  data_ = static_cast<std::byte*>(queue->allocate(bytes_));
}

Buffer::~Buffer() {
  if (data_ == nullptr) return;
  try {
    const std::shared_ptr<Queue> last = std::ranges::max_element(users_, {}, &User::last_use)->queue;
    order(last, Access::write);
    last->release(data_, bytes_);
  } catch (const std::exception&) {
    // The device has failed or the process is ending; whoever waits hears of it.
  }
}

Buffer::User& Buffer::user(const std::shared_ptr<Queue>& queue) {
  const auto found = std::ranges::find(users_, queue, &User::queue);
  if (found != users_.end()) return *found;
  // Without this, a long-lived array would keep every stream that ever touched it.
  std::erase_if(users_, [](const User& other) { return other.queue->idle(); });
  return users_.emplace_back(User{queue});
}

void Buffer::order(const std::shared_ptr<Queue>& queue, Access access) {
  const std::lock_guard lock(mutex_);
  User& self = user(queue);
  for (const User& other : users_) {
    const bool conflicts =
        access == Access::write ? other.last_use > self.after_uses : other.last_write > self.after_writes;
    if (conflicts && &other != &self) queue->wait_for(*other.queue);
  }
  self.after_writes = clock_;
  if (access == Access::write) self.after_uses = clock_;
}

void Buffer::record(const std::shared_ptr<Queue>& queue, Access access) {
  const std::lock_guard lock(mutex_);
  User& self = user(queue);
  self.last_use = ++clock_;
  if (access == Access::write) self.last_write = clock_;
}

Array allocate_array(const Shape& shape, const std::shared_ptr<Queue>& queue) {
  check_shape(shape);
  auto buffer = std::make_shared<Buffer>(queue, shape.bytes());
  void* data = buffer->data();
  return {shape, Strides::dense(shape), data, std::move(buffer)};
}

void zero_dense(const Array& array, const std::shared_ptr<Queue>& queue) {
  const i64 bytes = array.shape().bytes();
  if (bytes != 0) queue->zero(array.data(), {bytes, 1, bytes});
}

void check_device(const Array& array, const Queue& queue) {
  if (array.device() != queue.device()) {
    fail("the stream is on {}, but an array ({}) is on {}", to_string(queue.device()), to_string(array.shape()),
         to_string(array.device()));
  }
}

}  // namespace onepass::device
