// Which stream a call runs on, and what keeps other libraries' memory and streams in step with it.
#pragma once

#include "values.hpp"

namespace onepass::python {

/// Each thread has its own, so that threads run side by side.
Stream default_stream(Device device);
/// For handshakes. Giving out the default stream's handle would slow all its later work.
Stream handshake_stream(Device device);
Stream wrapped_stream(std::uintptr_t handle, Device device);

/// From a Stream, a PyTorch or CuPy stream, or a handle. `device` is for those that do not say.
Stream to_stream(nb::handle object, Device device);

/// Null for the arrays of any other library.
const Library* library_of(nb::handle array);

/// A use of arrays. Unless a stream is given, it runs on the current stream of the library that they come from, and on
/// the CPU it ends before returning, since nothing orders NumPy's next access after it.
class Call {
 public:
  /// Needs the GIL.
  Call(const Sources& sources, nb::handle given_stream);

  const Stream& stream() const { return stream_; }
  /// The library whose current stream it is, if any.
  const Library* library() const { return library_; }

  /// From that library, or else from our pool. Its contents are undefined.
  PyArray allocate(const Shape& shape) const;

  /// Runs `work` without the GIL. It queues the call's work on `stream`.
  void run(const std::function<void()>& work) const;

 private:
  struct Current {
    const Library* library;
    Stream stream;
  };
  static std::vector<Current> current_streams(const Sources& sources);
  bool allocator_protects(const Source& source) const;

  const Sources& sources_;
  bool given_;
  std::vector<Current> currents_;
  Stream stream_;
  const Library* library_ = nullptr;
};

/// Blocks until the host may touch the elements of an array on the CPU.
void wait_on_host(const Array& array, Access access);

}  // namespace onepass::python
