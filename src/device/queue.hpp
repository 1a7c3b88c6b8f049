// What a back end provides: stream-ordered memory, copies, and kernels.
#pragma once

#include <functional>
#include <memory>
#include <onepass/array.hpp>
#include <span>
#include <vector>

namespace onepass::plan {
struct Kernel;
}

namespace onepass::device {

struct View {
  std::byte* data = nullptr;
  Strides strides;
  Size size;
  i64 items = 1;
};

/// The sizes, memory and numbers of one run of a kernel.
struct Bindings {
  Size size;
  i64 items = 1;
  std::vector<View> buffers;
  std::vector<Number> params;
};

/// A kernel with its bindings. Everything that can be refused has been checked by now.
class Task {
 public:
  virtual ~Task() = default;
  virtual i64 scratch_bytes() const { return 0; }
  virtual void enqueue(Queue& queue, void* scratch) const = 0;
};

/// A kernel made ready for one device. Safe to use from many threads.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual std::unique_ptr<Task> bind(Bindings bindings) = 0;
  /// Several runs as one task, for a back end that gains from it; otherwise null.
  virtual std::unique_ptr<Task> bind_together(std::span<const Bindings> /*runs*/) { return nullptr; }
};

struct Rows {
  i64 bytes;
  i64 count;
  i64 pitch;
};

/// A point in a queue's work.
class Mark {
 public:
  virtual ~Mark() = default;
  virtual bool ready() = 0;
  virtual void wait() = 0;
  /// Blocks likewise, but may run on a thread that a GPU is waiting for, and so stays out of the CUDA driver.
  virtual std::function<void()> waiter() = 0;
};

/// Runs work in order, for any number of threads. Only `synchronize` and `download` block.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual Device device() const = 0;
  virtual std::shared_ptr<Executable> load(std::shared_ptr<const plan::Kernel> kernel) = 0;

  /// Usable by work queued from now on. Pinned memory is usable by the host at once.
  virtual void* allocate(i64 bytes, bool pinned) = 0;
  /// Once the work of all the `users` is done. This queue is one of them.
  virtual void release(void* memory, i64 bytes, bool pinned, std::span<Queue* const> users) = 0;
  virtual void zero(void* memory, const Rows& rows) = 0;
  /// `host` may be reused once this returns.
  virtual void upload(void* memory, std::span<const std::byte> host) = 0;
  /// Blocks until `host` is filled, densely.
  virtual void download(void* host, const void* memory, const Rows& rows) = 0;
  /// Between memory of the device, and pinned memory.
  virtual void copy(void* to, i64 to_pitch, const void* from, const Rows& rows) = 0;

  /// Later work waits for a mark, or for another queue's work so far. Both are of this back end.
  virtual void wait_for(Mark& mark) = 0;
  virtual void wait_for(Queue& other) = 0;
  virtual std::shared_ptr<Mark> record() = 0;
  virtual bool idle() = 0;
  virtual void synchronize() = 0;

  /// Runs a user's function in order, holding later work back. Its exception fails the queue for good.
  virtual void call(std::function<void()> function) = 0;
  /// Runs the library's own brief code once the work so far is done, with the queue's failure if it has one.
  /// Unless the caller has just `used` it, a user's own CUDA stream may be gone by now.
  virtual void notify(std::function<void(std::exception_ptr)> action, bool used) = 0;

  // For CUDA streams, which their user may also queue work on, capture into a graph, or destroy.
  virtual void* native_handle() const { return nullptr; }
  /// The user has the native handle from now on.
  virtual void expose() {}
  /// Ends each batch of work, so that other queues can wait for it whatever becomes of the stream.
  virtual void checkpoint() {}
  virtual bool capturing() { return false; }
  /// While capturing: the graph keeps `owner` for as long as it can run.
  virtual void retain_in_graph(std::shared_ptr<const void> /*owner*/) {}
};

/// What belongs to a device rather than to one queue.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::shared_ptr<Queue> make_queue() = 0;
  virtual void synchronize() = 0;
  virtual MemoryFigures memory() = 0;
  virtual void set_pool_cap(i64 bytes) = 0;
  virtual void trim() = 0;
};

/// Clears a histogram's i64 counts before a kernel adds to them.
inline void zero_counts(Queue& queue, const View& counts, i64 items) {
  const i64 bytes = counts.size.width * 8;
  const i64 rows = counts.size.height;
  const i64 together = counts.strides.item == rows * counts.strides.row ? items : 1;
  for (i64 item = 0; item < items; item += together) {
    queue.zero(counts.data + item * counts.strides.item, {bytes, rows * together, counts.strides.row});
  }
}

}  // namespace onepass::device
