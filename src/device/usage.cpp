#include "device/usage.hpp"

#include "device/buffer.hpp"

namespace onepass::device {

Usage::Usage(std::shared_ptr<Queue> queue, std::vector<Use> uses)
    : queue_(std::move(queue)), uses_(std::move(uses)), capturing_(queue_->capturing()) {
  for (const auto& [array, access] : uses_) {
    check_device(array, *queue_);
    array.buffer().order(queue_, access, capturing_);
  }
  if (capturing_) queue_->retain_in_graph(std::make_shared<const std::vector<Use>>(uses_));
}

Usage::~Usage() {
  if (capturing_) return;
  try {
    queue_->checkpoint();
    for (const auto& [array, access] : uses_) array.buffer().record(queue_, access);
  } catch (const std::exception&) {
    // The device has failed; whoever waits hears of it.
  }
}

}  // namespace onepass::device
