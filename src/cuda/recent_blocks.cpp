#include "cuda/recent_blocks.hpp"

#include <algorithm>

namespace onepass::cuda {

void* RecentBlocks::take(i64 bytes, const User& user) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& block) {
    return block.bytes == bytes && block.user.get() == &user;
  });
  if (found == blocks_.rend()) return nullptr;
  void* memory = found->memory;
  bytes_ -= bytes;
  blocks_.erase(std::next(found).base());
  return memory;
}

void RecentBlocks::keep(void* memory, i64 bytes, std::shared_ptr<User> user) {
  std::unique_lock lock(mutex_);
  while (bytes <= cap_ && (blocks_.size() == max_blocks || bytes_ + bytes > cap_)) free(blocks_.begin(), lock);
  if (bytes > cap_) {
    lock.unlock();
    return user->free(memory);
  }
  blocks_.push_back({memory, bytes, std::move(user)});
  bytes_ += bytes;
}

bool RecentBlocks::free(const User* user) {
  const auto is_chosen = [&](const Block& block) { return user == nullptr || block.user.get() == user; };
  std::unique_lock lock(mutex_);
  std::size_t freed = 0;
  // Other threads may add more meanwhile.
  for (; freed < max_blocks; ++freed) {
    const auto found = std::ranges::find_if(blocks_, is_chosen);
    if (found == blocks_.end()) break;
    free(found, lock);
  }
  return freed != 0;
}

void RecentBlocks::set_cap(i64 bytes) {
  {
    const std::lock_guard lock(mutex_);
    cap_ = std::min(bytes, max_bytes);
  }
  free();
}

void RecentBlocks::free(std::vector<Block>::iterator block, std::unique_lock<std::mutex>& lock) {
  auto [memory, bytes, user] = std::move(*block);
  blocks_.erase(block);
  bytes_ -= bytes;
  lock.unlock();
  user->free(memory);
  user.reset();
  lock.lock();
}

}  // namespace onepass::cuda
