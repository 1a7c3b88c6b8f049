#include "cuda/pinned_pool.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/math.hpp"

namespace onepass::cuda {
namespace {

constexpr i64 max_spare_bytes = 256 << 20;

/// Four sizes to each doubling, so that blocks are reused and at most a quarter is wasted.
i64 block_size(i64 bytes) {
  constexpr i64 page = 4096;
  return round_up(bytes, std::max(page, static_cast<i64>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 4)));
}

}  // namespace

void* PinnedPool::take(i64 bytes) {
  bytes = block_size(bytes);
  {
    constexpr int max_queries = 8;
    int queries = 0;
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(spare_, [&](const Block& block) {
      return block.bytes == bytes && ++queries <= max_queries && block.last_use.ready();
    });
    if (found != spare_.end()) {
      void* memory = found->memory;
      spare_bytes_ -= bytes;
      spare_.erase(found);
      return memory;
    }
  }
  trim(max_spare_bytes);
  constexpr unsigned portable = 1;
  void* memory = nullptr;
  const Status status = driver().host_allocate(&memory, bytes, portable);
  if (status == out_of_memory) fail("the host is out of memory: {} pinned bytes were requested", bytes);
  check(status, "allocate pinned memory");
  return memory;
}

void PinnedPool::give_back(void* memory, i64 bytes, Handle stream) {
  std::list<Block> block(1);
  block.front().memory = memory;
  block.front().bytes = block_size(bytes);
  block.front().last_use.record(stream);
  const std::lock_guard lock(mutex_);
  spare_bytes_ += block.front().bytes;
  spare_.splice(spare_.end(), block);
}

void PinnedPool::with_block(i64 bytes, Handle stream, const std::function<void(void*)>& use) {
  void* block = take(bytes);
  try {
    use(block);
  } catch (...) {
    give_back(block, bytes, stream);
    throw;
  }
  give_back(block, bytes, stream);
}

void PinnedPool::upload(void* memory, std::span<const std::byte> host, Handle stream) {
  constexpr i64 piece = 4 << 20;
  for (i64 offset = 0; offset < std::ssize(host); offset += piece) {
    const i64 bytes = std::min(piece, std::ssize(host) - offset);
    with_block(bytes, stream, [&](void* staged) {
      std::memcpy(staged, host.data() + offset, bytes);
      check(driver().copy(static_cast<std::byte*>(memory) + offset, staged, bytes, stream), "upload");
    });
  }
}

void PinnedPool::trim(i64 kept) {
  std::list<Block> idle;
  {
    const std::lock_guard lock(mutex_);
    for (auto block = spare_.begin(); block != spare_.end() && spare_bytes_ > kept;) {
      const auto current = block++;
      if (!current->last_use.ready()) continue;
      spare_bytes_ -= current->bytes;
      idle.splice(idle.end(), spare_, current);
    }
  }
  for (const Block& block : idle) check(driver().host_free(block.memory), "free pinned memory");
}

}  // namespace onepass::cuda
