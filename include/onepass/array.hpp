// The one array type under every typed handle.
#pragma once

#include <memory>
#include <onepass/shape.hpp>
#include <onepass/stream.hpp>
#include <span>

namespace onepass {

namespace device {
class Buffer;
}

/// In bytes. `plane` is the step between the channels of a pixel, so it is the element size unless planar.
struct Strides {
  i64 row = 0;
  i64 plane = 0;
  i64 item = 0;

  static Strides dense(const Shape& shape);
  /// Rows `pitch` bytes apart, with no further gaps.
  static Strides pitched(const Shape& shape, i64 pitch);
  bool operator==(const Strides&) const = default;
};

/// A handle to memory on a device. Copies and views share the memory, which lives until its last work is done.
class Array {
 public:
  Array() = default;
  Array(const Shape& shape, const Strides& strides, void* data, std::shared_ptr<device::Buffer> buffer)
      : shape_(shape), strides_(strides), data_(data), buffer_(std::move(buffer)) {}

  static Array zeros(const Shape& shape, const Stream& stream);
  /// Copies dense host data, which the caller may reuse as soon as this returns.
  static Array from_host(const Shape& shape, std::span<const std::byte> data, const Stream& stream);
  /// Wraps memory on `device` that the caller keeps alive until the work that uses it is done.
  static Array borrow(const Shape& shape, const Strides& strides, void* data, Device device);

  /// Waits for the array's pending writes, then copies it densely.
  void to_host(std::span<std::byte> destination, const Stream& stream) const;

  Array view(const Rect& rect) const;
  Array item(i64 index) const;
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
