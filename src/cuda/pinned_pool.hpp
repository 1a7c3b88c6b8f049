// Page-locked host memory, which a GPU copies to and from without waiting. Locking and unlocking pages is slow, and
// unlocking may wait for the device, so blocks are kept for reuse. The GPU's context must be current.
#pragma once

#include <list>
#include <mutex>
#include <onepass/element.hpp>
#include <span>

#include "cuda/event.hpp"

namespace onepass::cuda {

class PinnedPool {
 public:
  void* take(i64 bytes);
  /// Reused once `stream` gets to this point.
  void give_back(void* memory, i64 bytes, Handle stream);
  /// Gives the block back after `use`, even if that throws.
  void with_block(i64 bytes, Handle stream, const std::function<void(void*)>& use);

  /// Through pinned blocks, since a copy from ordinary memory may wait for the stream.
  void upload(void* memory, std::span<const std::byte> host, Handle stream);
  /// Frees idle blocks until at most `kept` bytes are spare.
  void trim(i64 kept);

 private:
  struct Block {
    void* memory = nullptr;
    i64 bytes = 0;
    CudaEvent last_use;
  };

  std::mutex mutex_;
  /// Oldest first.
  std::list<Block> spare_;
  i64 spare_bytes_ = 0;
};

}  // namespace onepass::cuda
