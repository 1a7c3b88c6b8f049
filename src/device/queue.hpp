// What a back end provides: stream-ordered memory, copies, and kernels.
#pragma once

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
};

struct Rows {
  i64 bytes;
  i64 count;
  i64 pitch;
};

/// Runs work in order. Only `download` and `synchronize` may block.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual Device device() const = 0;
  virtual void* native_handle() const { return nullptr; }
  virtual std::shared_ptr<Executable> load(std::shared_ptr<const plan::Kernel> kernel) = 0;

  /// Usable by work queued from now on.
  virtual void* allocate(i64 bytes) = 0;
  /// Reused only after the work queued so far.
  virtual void release(void* memory, i64 bytes) = 0;
  virtual void zero(void* memory, const Rows& rows) = 0;
  /// `host` may be reused once this returns.
  virtual void upload(void* memory, std::span<const std::byte> host) = 0;
  /// `host` is filled densely by the time `synchronize` returns.
  virtual void download(void* host, const void* memory, const Rows& rows) = 0;

  /// Later work waits for what `other`, on the same device, has queued so far.
  virtual void wait_for(Queue& other) = 0;
  virtual bool idle() = 0;
  virtual void synchronize() = 0;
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
