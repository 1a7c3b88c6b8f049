// The GPU's code for opaque nodes. Each lives under algorithms/, as a function that lists its launches.
#pragma once

#include <functional>
#include <string>

#include "cuda/kernels/frame.hpp"
#include "plan/call.hpp"

namespace onepass::cuda {

/// An `extern "C" __global__` function in `text`, which is compiled after scalar.cuh, memory.cuh and `definitions`.
/// Like all generated source, the definitions hold structure only.
struct Entry {
  const char* text;
  std::string definitions;
  const char* name;
};

struct Grid {
  std::array<i64, 3> blocks{1, 1, 1};
  std::array<int, 2> threads{block_threads, 1};
  int shared_bytes = 0;
  /// All blocks run at once, so that they can wait for each other. There are at most `resident_blocks` of them.
  bool cooperative = false;
};

/// An algorithm runs twice: dry, to be compiled and have its scratch measured, and then for each real call. It must
/// ask for the same scratch both times, and never wait for the stream.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// Undefined contents, at a multiple of 256 bytes.
  template <class T>
  T* scratch(i64 count) {
    return static_cast<T*>(take_scratch(count * static_cast<i64>(sizeof(T))));
  }
  virtual void zero(void* memory, i64 bytes) = 0;

  /// The arguments' types must be exactly the kernel's. An empty grid launches nothing.
  template <class... Arguments>
  void launch(const Entry& entry, const Grid& grid, Arguments... arguments) {
    std::array<void*, sizeof...(Arguments)> pointers{&arguments...};
    launch_with(entry, grid, pointers.data());
  }
  /// For another library's calls, with the GPU current. `work` gets the `cudaStream_t`, and a dry run skips it.
  virtual void on_stream(const std::function<void(void* stream)>& work) = 0;

  virtual bool dry() const = 0;
  virtual int device_index() const = 0;
  virtual int multiprocessors() const = 0;
  virtual int resident_blocks(const Entry& entry, int threads, int shared_bytes = 0) = 0;

 private:
  virtual void* take_scratch(i64 bytes) = 0;
  virtual void launch_with(const Entry& entry, const Grid& grid, void** arguments) = 0;
};

using Algorithm = Registration<void (*)(const plan::Call& call, Launcher& launcher)>;

/// For `row_of` in a kernel. A single image serves every item.
BufferArgument argument_of(const plan::Tensor& tensor);

std::string source_of(const Entry& entry);

}  // namespace onepass::cuda
