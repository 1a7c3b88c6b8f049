// One GPU: its primary context, which the caller's own CUDA code shares, its memory pool and its loaded kernels.
#pragma once

#include <onepass/stream.hpp>
#include <unordered_map>

#include "cuda/pinned_pool.hpp"
#include "cuda/recent_blocks.hpp"
#include "device/queue.hpp"

namespace onepass::cuda {

class Gpu : public device::Backend {
 public:
  /// Lives until the process ends.
  static Gpu& get(int index);

  /// Makes the GPU current on this thread, and restores the caller's choice afterwards. Meanwhile this thread's calls
  /// leave a graph capture on some other stream undisturbed.
  class Current {
   public:
    explicit Current(const Gpu& gpu);
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    bool pushed_;
    int capture_mode_ = relaxed_capture_mode;
  };

  int index() const { return index_; }
  int multiprocessors() const { return multiprocessors_; }
  Handle pool() const { return pool_; }
  Handle context() const { return context_; }
  PinnedPool& pinned() { return pinned_; }
  RecentBlocks& recent() { return recent_; }

  std::shared_ptr<device::Queue> make_queue() override;
  void synchronize() override;
  MemoryFigures memory() override;
  void set_pool_cap(i64 bytes) override;
  void trim() override;

  /// Compiles and loads the source, once.
  Handle function(const std::string& source, const char* name);
  /// How many blocks the whole GPU runs at once.
  int resident_blocks(Handle function, int threads, int shared_bytes) const;
  /// Whether the function keeps some of its values in memory.
  bool spills(Handle function) const;
  int registers(Handle function) const;

 private:
  int attribute_of(Handle function, int attribute) const;

  explicit Gpu(int index);
  Handle module(const std::string& source);

  int index_;
  int architecture_ = 0;
  int multiprocessors_ = 0;
  Handle context_ = nullptr;
  Handle pool_ = nullptr;
  PinnedPool pinned_;
  RecentBlocks recent_;
  std::mutex mutex_;
  std::unordered_map<std::string, Handle> modules_;
};

/// True also for a GPU that is there but does not work.
bool gpu_present();
std::vector<DeviceInfo> list_gpus();

}  // namespace onepass::cuda
