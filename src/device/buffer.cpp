#include "device/buffer.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "device/serial_thread.hpp"
#include "device/usage.hpp"

namespace onepass::device {

// Whole vectors, so that a kernel's aligned loads stay inside the allocation.
Buffer::Buffer(const std::shared_ptr<Queue>& queue, i64 bytes, bool pinned)
    : device_(queue->device()), bytes_(round_up(std::max<i64>(bytes, 1), 64)), pinned_(pinned), clock_(1) {
  users_.push_back({queue, pinned ? 0 : 1, 1});
  data_ = static_cast<std::byte*>(queue->allocate(bytes_, pinned));
}

Buffer::~Buffer() {
  try {
    if (data_ != nullptr) free_memory();
    if (release_) call_release();
  } catch (const std::exception&) {
    // The device has failed or the process is ending; whoever waits hears of it.
  }
}

void Buffer::free_memory() {
  // The usual case takes no allocation, and so works when memory has run out.
  if (Queue* only = users_[0].queue.get(); users_.size() == 1) return only->release(data_, bytes_, pinned_, {&only, 1});
  std::vector<Queue*> queues(users_.size());
  std::ranges::transform(users_, queues.begin(), [](const User& each) { return each.queue.get(); });
  std::ranges::max_element(users_, {}, &User::last_use)->queue->release(data_, bytes_, pinned_, queues);
}

void Buffer::call_release() {
  if (users_.empty()) return post_callback(std::move(release_));
  // If one queue cannot be asked, the memory may still be in use, and is never released.
  const auto unfinished = std::make_shared<std::atomic<std::size_t>>(users_.size());
  const auto release = std::make_shared<std::function<void()>>(std::move(release_));
  for (const User& each : users_) {
    each.queue->notify(
        [unfinished, release](const std::exception_ptr&) {
          if (--*unfinished == 0) post_callback(std::move(*release));
        },
        false);
  }
}

Buffer::User& Buffer::user(const std::shared_ptr<Queue>& queue) {
  const auto found = std::ranges::find(users_, queue, &User::queue);
  if (found != users_.end()) return *found;
  // Without this, a long-lived array would keep every stream that ever touched it.
  std::erase_if(users_, [](const User& other) { return other.queue->idle(); });
  return users_.emplace_back(User{queue});
}

void Buffer::order(const std::shared_ptr<Queue>& queue, Access access, bool capturing) {
  const std::lock_guard lock(mutex_);
  User& self = user(queue);
  for (const User& other : users_) {
    const bool conflicts =
        access == Access::write ? other.last_use > self.after_uses : other.last_write > self.after_writes;
    if (!conflicts || &other == &self) continue;
    const std::shared_ptr<Mark>& mark = access == Access::write ? other.used : other.written;
    mark ? queue->wait_for(*mark) : queue->wait_for(*other.queue);
  }
  if (capturing) return;
  self.after_writes = clock_;
  if (access == Access::write) self.after_uses = clock_;
}

void Buffer::record(const std::shared_ptr<Queue>& queue, Access access) {
  const std::lock_guard lock(mutex_);
  User& self = user(queue);
  self.last_use = ++clock_;
  if (access == Access::write) self.last_write = clock_;
  if (device_.kind != Device::Kind::cpu) return;
  // Should making the mark fail, others wait for the whole queue.
  self.used = nullptr;
  if (access == Access::write) self.written = nullptr;
  self.used = queue->record();
  if (access == Access::write) self.written = self.used;
}

Array allocate_array(const Shape& shape, const std::shared_ptr<Queue>& queue, Memory memory) {
  constexpr i64 pitch_alignment = 256;
  check_shape(shape);
  Strides strides = Strides::dense(shape);
  if (memory == Memory::pitched) strides = Strides::pitched(shape, round_up(strides.row, pitch_alignment));
  auto buffer = std::make_shared<Buffer>(queue, strides.item * shape.items, memory == Memory::pinned);
  void* data = buffer->data();
  return {shape, strides, data, std::move(buffer)};
}

void zero_allocated(const Array& array, const std::shared_ptr<Queue>& queue) {
  const i64 bytes = array.strides().item * array.shape().items;
  if (array.buffer().pinned()) {
    std::memset(array.data(), 0, bytes);
  } else if (bytes != 0) {
    const Usage usage(queue, {{array, Access::write}});
    queue->zero(array.data(), {bytes, 1, bytes});
  }
}

void check_device(const Array& array, const Queue& queue) {
  if (array.device() != queue.device()) {
    fail("the stream is on {}, but an array ({}) is on {}", to_string(queue.device()), to_string(array.shape()),
         to_string(array.device()));
  }
}

void for_each_plane(void* to, const Strides& to_strides, const Array& from, const PlaneCopy& copy) {
  const Shape& shape = from.shape();
  const Strides dense = Strides::dense(shape);
  const Strides& strides = from.strides();
  if (shape.elements() == 0) return;
  if (strides == dense && to_strides == dense)
    return copy(to, shape.bytes(), from.data(), {shape.bytes(), 1, shape.bytes()});
  for (i64 item = 0; item < shape.items; ++item) {
    for (int plane = 0; plane < plane_count(shape); ++plane) {
      copy(static_cast<std::byte*>(to) + item * to_strides.item + plane * to_strides.plane, to_strides.row,
           static_cast<std::byte*>(from.data()) + item * strides.item + plane * strides.plane,
           {dense.row, shape.height, strides.row});
    }
  }
}

}  // namespace onepass::device
