// The one place that chooses between the back ends.
#include <charconv>
#include <onepass/stream.hpp>

#include "base/fail.hpp"
#include "cpu/queue.hpp"
#include "cuda/gpu.hpp"
#include "cuda/queue.hpp"

namespace onepass {

Device Device::automatic() { return cuda::gpu_present() ? cuda() : cpu(); }

Device Device::parse(std::string_view text) {
  constexpr std::string_view prefix = "cuda:";
  if (text == "auto") return automatic();
  if (text == "cpu") return cpu();
  if (text == "cuda") return cuda();
  if (text.starts_with(prefix)) {
    int index = -1;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + prefix.size(), end, index).ptr == end && index >= 0) return cuda(index);
  }
  fail<SyntaxError>("expected the device auto, cpu, cuda or cuda:N, got '{}'", text);
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all = cuda::list_gpus();
  all.insert(all.begin(), {Device::cpu(), cpu::description(), ""});
  return all;
}

Stream::Stream() : Stream(Device::automatic()) {}

Stream::Stream(Device device)
    : queue_(device.kind == Device::Kind::cpu ? cpu::make_queue() : cuda::make_queue(device.index)) {}

}  // namespace onepass
