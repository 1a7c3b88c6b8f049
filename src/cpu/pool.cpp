#include "cpu/pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/math.hpp"

namespace onepass::cpu {

void* Pool::take(i64 bytes, const device::SerialThread* user) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(spare_.rbegin(), spare_.rend(), [&](const Block& block) {
    return block.bytes == bytes && ((user != nullptr && block.last_use.is_on(*user)) || block.last_use.reached());
  });
  void* memory = nullptr;
  if (found != spare_.rend()) {
    memory = found->memory;
    spare_bytes_ -= bytes;
    spare_.erase(std::next(found).base());
  } else {
    // The system would promise more than it has, and end the process once that is touched.
    static const i64 total = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    constexpr i64 huge_page = 2 << 20;
    const i64 alignment = bytes >= 2 * huge_page ? huge_page : 64;
    if (bytes <= total - used_bytes_) memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
    if (memory == nullptr) return nullptr;
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  }
  used_bytes_ += bytes;
  return memory;
}

void Pool::give_back(void* memory, i64 bytes, device::SerialThread& last_user) {
  const std::lock_guard lock(mutex_);
  used_bytes_ -= bytes;
  shrink_to(cap_ - bytes, max_blocks - 1);
  if (spare_bytes_ + bytes > cap_ || spare_.size() >= max_blocks)
    return last_user.now().reached() ? std::free(memory) : last_user.submit([memory] { std::free(memory); });
  spare_.push_back({memory, bytes, last_user.now()});
  spare_bytes_ += bytes;
}

void Pool::shrink_to(i64 bytes, std::size_t blocks) {
  for (auto block = spare_.begin(); block != spare_.end() && (spare_bytes_ > bytes || spare_.size() > blocks);) {
    if (!block->last_use.reached()) {
      ++block;
      continue;
    }
    std::free(block->memory);
    spare_bytes_ -= block->bytes;
    block = spare_.erase(block);
  }
}

MemoryFigures Pool::figures() {
  const std::lock_guard lock(mutex_);
  const i64 page = sysconf(_SC_PAGESIZE);
  return {sysconf(_SC_PHYS_PAGES) * page, sysconf(_SC_AVPHYS_PAGES) * page, used_bytes_, spare_bytes_};
}

void Pool::set_cap(i64 bytes) {
  const std::lock_guard lock(mutex_);
  shrink_to(cap_ = bytes, max_blocks);
}

void Pool::trim() {
  const std::lock_guard lock(mutex_);
  shrink_to(0, 0);
}

}  // namespace onepass::cpu
