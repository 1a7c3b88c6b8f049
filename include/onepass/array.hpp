// The one array type under every typed handle.
#pragma once

#include <memory>
#include <onepass/shape.hpp>
#include <onepass/stream.hpp>
#include <span>

namespace onepass {

namespace device {
class Buffer;
class Usage;
}  // namespace device

/// In bytes. `plane` is the step between the channels of a pixel, so it is the element size unless planar.
struct Strides {
  i64 row = 0;
  i64 plane = 0;
  i64 item = 0;
  /// What the step between a row's pixels has beyond their size. It is 0 unless the view skips or reverses pixels.
  i64 gap = 0;

  static Strides dense(const Shape& shape);
  /// Rows `pitch` bytes apart, with no further gaps.
  static Strides pitched(const Shape& shape, i64 pitch);
  bool operator==(const Strides&) const = default;
};

enum class Memory : std::uint8_t {
  /// Dense, on the device.
  linear,
  /// On the device, with each row at a multiple of 256 bytes.
  pitched,
  /// Dense and page-locked on the host, where both the host and the device can reach it.
  pinned,
};

enum class Access : std::uint8_t { read, write };

/// While it lives, the caller's own code may queue work on a lent array; see `Array::lend`.
using Loan = std::shared_ptr<const device::Usage>;

/// A handle to memory on a device. Copies and views share the memory, which lives until its last work is done.
class Array {
 public:
  Array() = default;
  Array(const Shape& shape, const Strides& strides, void* data, std::shared_ptr<device::Buffer> buffer)
      : shape_(shape), strides_(strides), data_(data), buffer_(std::move(buffer)) {}

  static Array zeros(const Shape& shape, const Stream& stream, Memory memory = Memory::linear);
  /// Copies dense host data, which the caller may reuse as soon as this returns.
  static Array from_host(const Shape& shape, std::span<const std::byte> data, const Stream& stream);
  /// Wraps memory on `device`. Once the last handle is dropped and its work is done, `release` is called on the
  /// library's callback thread; until then the caller keeps the memory. If this throws, `release` is not called.
  static Array borrow(const Shape& shape, const Strides& strides, void* data, Device device,
                      std::function<void()> release = {});

  /// Likewise, with any strides: negative ones, gaps, and 0 for an axis that repeats.
  static Array borrow_strided(const Shape& shape, const Strides& strides, void* data, Device device,
                              std::function<void()> release = {});

  /// Waits for the array's pending writes, then copies it densely.
  void to_host(std::span<std::byte> destination, const Stream& stream) const;

  /// The elements of a dense, pinned array. The caller waits for the stream before touching them.
  std::span<std::byte> pinned_bytes() const;

  /// Orders `stream` after pending work on the array. What the caller then queues on that stream, until the loan is
  /// dropped, counts as a use: later work waits for it, and the memory outlives it.
  [[nodiscard]] Loan lend(const Stream& stream, Access access) const;

  /// Another array in the same memory; nothing is checked.
  Array alias(const Shape& shape, const Strides& strides, void* data) const { return {shape, strides, data, buffer_}; }
  Array view(const Rect& rect) const;
  Array item(i64 index) const;
  /// `count` columns, from `first` in steps of `step`.
  Array every(i64 first, i64 count, i64 step) const;
  /// A view with rows and columns swapped.
  Array transposed() const;
  /// A view of one channel.
  Array channel(int index) const;
  /// The same memory with its channels named as in `format`. Throws if anything else differs.
  Array as(const Format& format) const;

  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  void* data() const { return data_; }
  Device device() const;
  /// Throws if the array is default-constructed or moved from.
  device::Buffer& buffer() const;
  explicit operator bool() const { return buffer_ != nullptr; }

 private:
  Shape shape_;
  Strides strides_;
  void* data_ = nullptr;
  std::shared_ptr<device::Buffer> buffer_;
};

}  // namespace onepass
