// Devices, and the streams that order work on them.
#pragma once

#include <memory>
#include <onepass/element.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onepass {

namespace device {
class Queue;
}

struct Device {
  enum class Kind : std::uint8_t { cpu, cuda };
  Kind kind = Kind::cpu;
  int index = 0;

  static Device cpu() { return {}; }
  static Device cuda(int index = 0) { return {Kind::cuda, index}; }
  /// The first GPU, else the CPU. A GPU that is present but unusable is still chosen, so that using it says why.
  static Device automatic();
  /// From "auto", "cpu", "cuda" or "cuda:N".
  static Device parse(std::string_view text);
  bool operator==(const Device&) const = default;
};

std::string to_string(Device device);

struct DeviceInfo {
  Device device;
  std::string description;
  /// Why the device cannot be used; empty if it can.
  std::string problem;
};

/// The CPU, then each GPU. Where there is no GPU, an entry for cuda:0 says why.
std::vector<DeviceInfo> devices();

/// Runs work in the order it was given, without making the caller wait. Copies share one queue.
class Stream {
 public:
  Stream();
  explicit Stream(Device device);
  explicit Stream(std::shared_ptr<device::Queue> queue) : queue_(std::move(queue)) {}

  Device device() const;
  /// Blocks until the work given so far is done, and throws if it failed.
  void wait() const;
  /// The `cudaStream_t`; null on the CPU.
  void* native_handle() const;
  const std::shared_ptr<device::Queue>& queue() const;

 private:
  std::shared_ptr<device::Queue> queue_;
};

}  // namespace onepass
