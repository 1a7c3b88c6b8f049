// The one place that chooses between the back ends.
#include <charconv>
#include <onepass/stream.hpp>

#include "base/fail.hpp"
#include "cpu/queue.hpp"
#include "cuda/gpu.hpp"
#include "cuda/queue.hpp"

namespace onepass {

namespace {
device::Backend& backend_of(Device device) {
  return device.kind == Device::Kind::cpu ? cpu::backend() : cuda::Gpu::get(device.index);
}
}  // namespace

void Device::wait() const { backend_of(*this).synchronize(); }
MemoryFigures Device::memory() const { return backend_of(*this).memory(); }
void Device::trim() const { backend_of(*this).trim(); }

void Device::set_pool_cap(i64 bytes) const {
  if (bytes < 0) fail("expected a pool cap of 0 bytes or more, got {}", bytes);
  backend_of(*this).set_pool_cap(bytes);
}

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

Stream::Stream(Device device) : queue_(backend_of(device).make_queue()) {}

Stream Stream::wrap(CUstream_st* stream, Device device) {
  if (device.kind != Device::Kind::cuda) fail("a CUDA stream needs a cuda device, got {}", to_string(device));
  return Stream(cuda::wrap_stream(cuda::Gpu::get(device.index), stream));
}

}  // namespace onepass
