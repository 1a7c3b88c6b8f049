#include "cuda/host_calls.hpp"

#include <atomic>

namespace onepass::cuda {

void HostCalls::enqueue(Handle stream, std::function<void()> function) {
  auto* flag = static_cast<u32*>(gpu_.pinned().take(sizeof(u32)));
  std::atomic_ref(*flag).store(0);
  // Straight to this stream's thread: one that other streams share could be waiting for the GPU, and so for this.
  in_callback(stream, [self = shared_from_this(), flag,
                       owned = std::make_shared<std::function<void()>>(std::move(function))](Status status) mutable {
    self->thread_.submit([self, flag, status, moved = std::move(owned)] {
      if (status == success) self->failure_.catch_from(std::move(*moved));
      std::atomic_ref(*flag).store(1);
    });
  });
  check(driver().stream_wait_value(stream, flag, 1, 0), "queue a host function");
  gpu_.pinned().give_back(flag, sizeof(u32), stream);
}

}  // namespace onepass::cuda
