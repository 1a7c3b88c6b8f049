#include <onepass/stream.hpp>

#include "base/fail.hpp"
#include "device/queue.hpp"
#include "device/serial_thread.hpp"

namespace onepass {

std::string to_string(Device device) {
  return device.kind == Device::Kind::cpu ? "cpu" : fmt::format("cuda:{}", device.index);
}

bool Event::ready() const { return mark_->ready(); }
void Event::wait() const { mark_->wait(); }

Device Stream::device() const { return queue()->device(); }
void Stream::wait() const { queue()->synchronize(); }
Event Stream::record() const { return {queue()->record(), device()}; }

CUstream_st* Stream::native_handle() const {
  queue()->expose();
  return static_cast<CUstream_st*>(queue()->native_handle());
}

Pending<void> Stream::done() const {
  if (queue()->capturing()) fail("a stream that is being captured into a CUDA graph cannot be waited for");
  const detail::Completion completion;
  queue()->notify([completion](std::exception_ptr failure) { completion.finish(std::move(failure)); }, true);
  return {completion, [] {}};
}

void Stream::wait_for(const Event& event) const {
  if (event.device_.kind == device().kind) return queue()->wait_for(*event.mark_);
  call(event.mark_->waiter());
}

void Stream::call(std::function<void()> function) const {
  if (!function) fail("expected a host function, got an empty one");
  if (queue()->capturing()) fail("a host function cannot be captured into a CUDA graph");
  queue()->call(device::counted_until_done(std::move(function)));
}

const std::shared_ptr<device::Queue>& Stream::queue() const {
  if (!queue_) fail("the stream was moved from");
  return queue_;
}

}  // namespace onepass
