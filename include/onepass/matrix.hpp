// A matrix is a one-channel image with any strides, so every step applies to it.
#pragma once

#include <onepass/transfer.hpp>
#include <onepass/vector.hpp>

namespace onepass {

/// What lies side by side in memory: a row's elements or a column's.
enum class Major : std::uint8_t { row, column };

namespace detail {
Array matrix_block(const Array& matrix, i64 row, i64 column, i64 rows, i64 columns);
Array matrix_as_vector(const Array& matrix, Major major);
Array vector_as_matrix(const Array& vector, i64 rows, i64 columns, Major major);
}  // namespace detail

template <class T>
class Matrix : public Image<T> {
 public:
  /// A step that gives a one-channel image gives a matrix.
  template <class OtherT, class L = Gray, Form F = Form::image, bool Batched = false>
  using With = std::conditional_t<std::is_same_v<Storage<OtherT, L, F, Batched>, Image<OtherT>>, Matrix<OtherT>,
                                  Storage<OtherT, L, F, Batched>>;

  Matrix() = default;
  explicit Matrix(const Array& array) : Image<T>(array) {}
  /// The same memory.
  Matrix(const Image<T>& image) : Image<T>(image) {}

  /// Zeros.
  Matrix(i64 rows, i64 columns, const Stream& stream, Major major = Major::row)
      : Matrix(oriented(Image<T>(stored_size(rows, columns, major), stream), major)) {}
  /// `host` is dense, in the order of `major`.
  Matrix(i64 rows, i64 columns, std::span<const T> host, const Stream& stream, Major major = Major::row)
      : Matrix(oriented(Image<T>(stored_size(rows, columns, major), host, stream), major)) {}

  /// `leading` is the step in elements between rows, or between columns if column-major. Otherwise as `Image::borrow`.
  static Matrix borrow(T* data, i64 rows, i64 columns, i64 leading, Device device, Major major = Major::row,
                       const std::function<void()>& release = {}) {
    const i64 pitch = leading * static_cast<i64>(sizeof(T));
    return oriented(Image<T>::borrow(data, stored_size(rows, columns, major), pitch, device, release), major);
  }

  i64 rows() const { return this->size().height; }
  i64 columns() const { return this->size().width; }

  // Views, which share the memory.
  Matrix transposed() const { return Matrix(this->array().transposed()); }
  Matrix block(i64 row, i64 column, i64 rows, i64 columns) const {
    return Matrix(detail::matrix_block(this->array(), row, column, rows, columns));
  }
  Vector<T> row(i64 index) const { return block(index, 0, 1, columns()).as_vector(); }
  Vector<T> column(i64 index) const { return block(0, index, rows(), 1).as_vector(); }
  /// Row after row, or column after column. Throws unless the elements are evenly spaced in that order.
  Vector<T> as_vector(Major major = Major::row) const {
    return Vector<T>(detail::matrix_as_vector(this->array(), major));
  }

  /// Without `major`, row after row, however the matrix is stored.
  using Image<T>::to_host;
  std::vector<T> to_host(const Stream& stream, Major major) const { return oriented(*this, major).to_host(stream); }

 private:
  static Size stored_size(i64 rows, i64 columns, Major major) {
    return major == Major::row ? Size{columns, rows} : Size{rows, columns};
  }
  static Matrix oriented(const Matrix& stored, Major major) {
    return major == Major::row ? stored : stored.transposed();
  }
};

template <class T>
Expr<Matrix<T>> as_expr(const Matrix<T>& matrix) {
  return Expr<Matrix<T>>(matrix.array());
}

/// A view of a vector of `rows * columns` elements.
template <class T>
Matrix<T> as_matrix(const Vector<T>& vector, i64 rows, i64 columns, Major major = Major::row) {
  return Matrix<T>(detail::vector_as_matrix(vector.array(), rows, columns, major));
}

/// A vector or a vector expression as a matrix of one column. As an operand it then serves every column.
template <Typed E>
requires ResultOf<E>::is_vector auto as_column(const E& vector) {
  return Expr<Matrix<typename ResultOf<E>::Element>>(vector | AnyChain("transpose"));
}

template <class T>
Expr<Matrix<T>> zeros(i64 rows, i64 columns) {
  return Expr<Matrix<T>>(zeros(Shape{Image<T>::format, columns, rows}));
}

template <class T>
Matrix<T> filled(i64 rows, i64 columns, const Operand& value, const Stream& stream, Major major = Major::row) {
  if (major == Major::column) return filled<T>(columns, rows, value, stream).transposed();
  return run(stream, zeros<T>(rows, columns) | fill(value));
}

namespace detail {
template <class T>
struct OnHost<Matrix<T>> : OnHost<Image<T>> {};

struct ToMatrix : KeepsType {
  template <class Input>
  using Output =
      typename Matrix<typename Input::Element>::template With<typename Input::Element, typename Input::Layout,
                                                              Form::image, Input::format.batched>;
};
}  // namespace detail

/// Repeats a constant, a vector, a row or a column until it has this size. Operands do so by themselves.
inline auto broadcast(i64 rows, i64 columns) {
  return Chain<detail::ToMatrix>("broadcast", {{"rows", rows}, {"columns", columns}});
}

}  // namespace onepass
