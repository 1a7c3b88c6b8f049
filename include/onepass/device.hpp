// The CPU and the GPUs. Using one never changes the calling thread's current CUDA device.
#pragma once

#include <onepass/element.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace onepass {

/// In bytes.
struct MemoryFigures {
  i64 total = 0;
  i64 free = 0;
  /// What onepass's arrays and scratch take now.
  i64 used = 0;
  /// What its pool holds beyond that, for reuse.
  i64 spare = 0;
};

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

  /// Blocks until the work given to all of the device's streams is done.
  void wait() const;
  MemoryFigures memory() const;
  /// The most memory that the pool keeps while nothing uses it.
  void set_pool_cap(i64 bytes) const;
  /// Gives spare memory whose last work is done back to the system.
  void trim() const;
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

}  // namespace onepass
