#include <onepass/stream.hpp>

#include "base/fail.hpp"
#include "device/queue.hpp"

namespace onepass {

std::string to_string(Device device) {
  return device.kind == Device::Kind::cpu ? "cpu" : fmt::format("cuda:{}", device.index);
}

Device Stream::device() const { return queue()->device(); }
void Stream::wait() const { queue()->synchronize(); }
void* Stream::native_handle() const { return queue()->native_handle(); }

const std::shared_ptr<device::Queue>& Stream::queue() const {
  if (!queue_) fail("the stream was moved from");
  return queue_;
}

}  // namespace onepass
