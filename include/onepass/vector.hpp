// Making, splitting, swapping and printing vectors. `Vector` itself is in storage.hpp.
#pragma once

#include <onepass/run.hpp>
#include <onepass/steps/convert.hpp>
#include <ostream>

namespace onepass {

/// Zeros that take no memory: an input for steps that need only a shape, such as `fill` and the random ones.
AnyExpr zeros(const Shape& shape);

template <class T>
Expr<Vector<T>> zeros(i64 length) {
  return Expr<Vector<T>>(zeros(Shape{Vector<T>::format, length}));
}

template <class T>
Vector<T> filled(i64 length, const Operand& value, const Stream& stream) {
  return run(stream, zeros<T>(length) | fill(value));
}

/// A copy of dense memory on the stream's device, which the caller keeps until the stream has made it.
template <class T>
Vector<T> from_device(const T* data, i64 length, const Stream& stream) {
  return run(stream, Vector<T>::borrow(const_cast<T*>(data), length, stream.device()));
}

/// Views of the given lengths, one after another from the start, and last a view of the rest, which may be empty.
template <class T, std::integral... Lengths>
std::array<Vector<T>, sizeof...(Lengths) + 1> split(const Vector<T>& whole, Lengths... lengths) {
  i64 taken = 0;
  const auto next = [&](i64 length) {
    Vector<T> part = whole.slice(taken, length);
    taken += length;
    return part;
  };
  return {next(lengths)..., next(whole.length() - taken)};
}

/// Exchanges the elements of two arrays or views of one shape. Where they overlap, `second` is written last.
void swap_elements(const Stream& stream, const Array& first, const Array& second);

template <class T, class L, Form F, bool B>
void swap_elements(const Stream& stream, const Storage<T, L, F, B>& first, const Storage<T, L, F, B>& second) {
  swap_elements(stream, first.array(), second.array());
}

/// Waits for the elements, and gives them in nested brackets. Of more than 1000 pixels it shows only the corners.
std::string to_string(const Array& array, const Stream& stream);

template <class T, class L, Form F, bool B>
std::ostream& operator<<(std::ostream& out, const Storage<T, L, F, B>& storage) {
  return out << to_string(storage.array(), Stream(storage.array().device()));
}

}  // namespace onepass
