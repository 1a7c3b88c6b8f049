// Pinned memory for uploads. A copy from ordinary memory may wait for the stream; a copy from here never does.
#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "cuda/driver.hpp"

namespace onepass::cuda {

class Staging {
 public:
  /// The GPU's context must be current. Waits only if 256 MiB of earlier uploads are still queued.
  void upload(void* memory, std::span<const std::byte> host, Handle stream);

 private:
  struct Block {
    std::byte* data = nullptr;
    std::size_t bytes = 0;
    Handle copied = nullptr;
  };
  Block take(std::size_t bytes);

  std::mutex mutex_;
  /// Oldest first.
  std::deque<Block> blocks_;
  std::size_t total_bytes_ = 0;
};

}  // namespace onepass::cuda
