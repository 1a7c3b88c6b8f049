#include "cuda/staging.hpp"

#include <algorithm>
#include <cstring>

namespace onepass::cuda {
namespace {
constexpr std::size_t small_block = 64 << 10;
constexpr std::size_t large_block = 4 << 20;
constexpr std::size_t max_total = 256 << 20;
}  // namespace

Staging::Block Staging::take(std::size_t bytes) {
  Block block{.bytes = bytes <= small_block ? small_block : large_block};
  {
    const std::lock_guard lock(mutex_);
    const auto oldest = std::ranges::find(blocks_, block.bytes, &Block::bytes);
    if (oldest != blocks_.end() && (total_bytes_ >= max_total || driver().event_query(oldest->copied) == success)) {
      block = *oldest;
      blocks_.erase(oldest);
    } else {
      total_bytes_ += block.bytes;
    }
  }
  if (block.data == nullptr) {
    check(driver().event_create(&block.copied, event_disable_timing), "create an event");
    check(driver().host_allocate(reinterpret_cast<void**>(&block.data), block.bytes, 0), "allocate pinned memory");
  }
  check(driver().event_synchronize(block.copied), "finish an earlier upload");
  return block;
}

void Staging::upload(void* memory, std::span<const std::byte> host, Handle stream) {
  for (std::size_t offset = 0; offset < host.size(); offset += large_block) {
    const std::size_t bytes = std::min(large_block, host.size() - offset);
    const Block block = take(bytes);
    std::memcpy(block.data, host.data() + offset, bytes);
    Status status = driver().upload(static_cast<std::byte*>(memory) + offset, block.data, bytes, stream);
    if (status == success) status = driver().event_record(block.copied, stream);
    const std::lock_guard lock(mutex_);
    blocks_.push_back(block);
    check(status, "upload");
  }
}

}  // namespace onepass::cuda
