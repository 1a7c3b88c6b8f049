// Host memory for the CPU device. Keeping released blocks spares large arrays their page faults.
#pragma once

#include <onepass/device.hpp>
#include <vector>

#include "base/fork.hpp"
#include "device/serial_thread.hpp"

namespace onepass::cpu {

class Pool {
 public:
  /// So that giving a block back takes no allocation.
  Pool() { spare_.reserve(max_blocks); }

  /// Null if there is no memory. A block that only `user` has work left on can be handed to it at once, since its work
  /// runs in order.
  void* take(i64 bytes, const device::SerialThread* user);
  /// `last_user` has been made to wait for any others.
  void give_back(void* memory, i64 bytes, device::SerialThread& last_user);

  MemoryFigures figures();
  void set_cap(i64 bytes);
  void trim();

 private:
  struct Block {
    void* memory;
    i64 bytes;
    device::SerialThread::Point last_use;
  };
  /// Frees the oldest of the blocks whose work is done.
  void shrink_to(i64 bytes, std::size_t blocks);

  static constexpr std::size_t max_blocks = 64;
  Mutex mutex_;
  std::vector<Block> spare_;
  i64 spare_bytes_ = 0;
  i64 used_bytes_ = 0;
  i64 cap_ = 512 << 20;
};

}  // namespace onepass::cpu
