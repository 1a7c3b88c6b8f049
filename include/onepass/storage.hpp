// Typed handles over Array: Image, Batch, Vector and Constant.
#pragma once

#include <onepass/array.hpp>
#include <onepass/layout.hpp>
#include <span>
#include <vector>

namespace onepass {

template <class T, class L, Form F, bool Batched>
class Storage {
 public:
  using Element = T;
  using Layout = L;
  template <class OtherT, class OtherL = L, Form OtherF = F, bool OtherBatched = Batched>
  using With = Storage<OtherT, OtherL, OtherF, OtherBatched>;

  static constexpr Format format{
      type_of<T>, L::channels*(is_complex<T> ? 2 : 1), F, L::order, L::planar, Batched, is_complex<T>, L::keeps_alpha};
  static constexpr bool is_image = F == Form::image && !Batched;
  static constexpr bool is_batch = F == Form::image && Batched;
  static constexpr bool is_vector = F == Form::vector;

  Storage() = default;
  explicit Storage(const Array& array) : array_(array.as(format)) {}

  // Without host data, storage starts as zeros.
  Storage(Size size, const Stream& stream, Memory memory = Memory::linear) requires is_image
      : array_(Array::zeros(shape_of(size), stream, memory)) {}
  Storage(Size size, std::span<const T> host, const Stream& stream) requires is_image
      : array_(Array::from_host(shape_of(size), std::as_bytes(host), stream)) {}
  Storage(i64 items, Size size, const Stream& stream, Memory memory = Memory::linear) requires is_batch
      : array_(Array::zeros(shape_of(size, items), stream, memory)) {}
  Storage(i64 items, Size size, std::span<const T> host, const Stream& stream) requires is_batch
      : array_(Array::from_host(shape_of(size, items), std::as_bytes(host), stream)) {}
  Storage(i64 length, const Stream& stream, Memory memory = Memory::linear) requires is_vector
      : array_(Array::zeros(shape_of({length, 1}), stream, memory)) {}
  Storage(std::span<const T> host, const Stream& stream) requires(F != Form::image && !Batched)
      : array_(Array::from_host(shape_of({is_vector ? std::ssize(host) : 1, 1}), std::as_bytes(host), stream)) {}
  Storage(std::initializer_list<T> host, const Stream& stream) requires(F != Form::image && !Batched)
      : Storage(std::span(host), stream) {}

  // The caller keeps borrowed memory until its work is done, which is when `release` is called. `pitch` is in bytes.
  static Storage borrow(T* data, Size size, i64 pitch, Device device,
                        const std::function<void()>& release = {}) requires is_image {
    return Storage(Array::borrow(shape_of(size), Strides::pitched(shape_of(size), pitch), data, device, release));
  }
  static Storage borrow(T* data, i64 length, Device device,
                        const std::function<void()>& release = {}) requires is_vector {
    return Storage(Array::borrow(shape_of({length, 1}), Strides::dense(shape_of({length, 1})), data, device, release));
  }
  static Storage borrow(T* data, Device device,
                        const std::function<void()>& release = {}) requires(F == Form::constant && !Batched) {
    return Storage(Array::borrow(shape_of({1, 1}), Strides::dense(shape_of({1, 1})), data, device, release));
  }

  Storage view(const Rect& rect) const requires(F == Form::image) { return Storage(array_.view(rect)); }
  /// A view of one channel, which can be read or written alone.
  With<T, Gray> channel(int index) const { return With<T, Gray>(array_.channel(index)); }
  Storage slice(i64 first, i64 length) const requires is_vector { return Storage(array_.view({first, 0, length, 1})); }
  /// Every `step`th element from `first`. The step may be negative.
  Storage slice(i64 first, i64 length, i64 step) const requires is_vector {
    return Storage(array_.every(first, length, step));
  }
  With<T, L, F, false> operator[](i64 item) const requires Batched { return With<T, L, F, false>(array_.item(item)); }

  Size size() const requires(F == Form::image) { return array_.shape().size(); }
  i64 length() const requires is_vector { return array_.shape().width; }
  i64 items() const requires Batched { return array_.shape().items; }
  i64 pitch() const { return array_.strides().row; }
  T* data() const { return static_cast<T*>(array_.data()); }
  const Array& array() const { return array_; }

  /// For the caller's own CUDA or NPP calls on `data()`; see `Array::lend`.
  [[nodiscard]] Loan lend(const Stream& stream, Access access) const { return array_.lend(stream, access); }
  /// The elements of dense, pinned storage. The caller waits for the stream before touching them.
  std::span<T> span() const { return {data(), array_.pinned_bytes().size() / sizeof(T)}; }

  void to_host(std::span<T> host, const Stream& stream) const { array_.to_host(std::as_writable_bytes(host), stream); }
  /// Waits for the pending writes, then copies the elements densely, in the layout's order.
  std::vector<T> to_host(const Stream& stream) const {
    std::vector<T> host(static_cast<std::size_t>(array_.shape().bytes()) / sizeof(T));
    to_host(host, stream);
    return host;
  }

 private:
  static Shape shape_of(Size size, i64 items = 1) { return {format, size.width, size.height, items}; }

  Array array_;
};

template <class T, class Layout = Gray>
using Image = Storage<T, Layout, Form::image, false>;

/// Images of one size.
template <class T, class Layout = Gray>
using Batch = Storage<T, Layout, Form::image, true>;

template <class T>
using Vector = Storage<T, Gray, Form::vector, false>;

/// One value per channel, kept on the device. Statistics give constants, and steps take them as operands.
template <class T, class Layout = Gray>
using Constant = Storage<T, Layout, Form::constant, false>;

}  // namespace onepass
