// The last few small blocks that were dropped. The stream that used one can have it again at once, as its work runs in
// order. That spares a call two trips to the driver's pool, which cost a quarter as much as its launch.
// The GPU's context must be current.
#pragma once

#include <memory>
#include <mutex>
#include <onepass/element.hpp>
#include <vector>

namespace onepass::cuda {

class RecentBlocks {
 public:
  class User {
   public:
    virtual ~User() = default;
    /// Gives the memory to the driver's pool, after this stream's work.
    virtual void free(void* memory) = 0;
  };

  /// So that keeping a block takes no allocation.
  RecentBlocks() { blocks_.reserve(max_blocks); }

  /// Null if `user` has left none of this size.
  void* take(i64 bytes, const User& user);
  /// Frees this block or older ones if there is no room.
  void keep(void* memory, i64 bytes, std::shared_ptr<User> user);
  /// Those of one user, or all. Returns whether there were any.
  bool free(const User* user = nullptr);
  /// Frees all, and from then on keeps no more than the pool may.
  void set_cap(i64 bytes);

 private:
  struct Block {
    void* memory;
    i64 bytes;
    std::shared_ptr<User> user;
  };
  /// Unlocks meanwhile, so that a stream that holds the driver up stops no other thread.
  void free(std::vector<Block>::iterator block, std::unique_lock<std::mutex>& lock);

  static constexpr std::size_t max_blocks = 16;
  static constexpr i64 max_bytes = 32 << 20;
  std::mutex mutex_;
  /// Oldest first.
  std::vector<Block> blocks_;
  i64 bytes_ = 0;
  i64 cap_ = max_bytes;
};

}  // namespace onepass::cuda
