// Matrices and vectors as views of each other.
#include <onepass/matrix.hpp>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"

namespace onepass::detail {

Array matrix_block(const Array& matrix, i64 row, i64 column, i64 rows, i64 columns) try {
  return matrix.view({column, row, columns, rows});
} catch (const Error&) {
  fail("expected a block inside {} rows and {} columns, got {} rows from {} and {} columns from {}",
       matrix.shape().height, matrix.shape().width, rows, row, columns, column);
}

Array matrix_as_vector(const Array& matrix, Major major) {
  const Array rows = major == Major::row ? matrix : matrix.transposed();
  Shape shape = rows.shape();
  const i64 element = pixel_step(shape);
  const i64 step = shape.width == 1 ? rows.strides().row : element + rows.strides().gap;
  if (shape.height > 1 && shape.width > 1 && rows.strides().row != step * shape.width) {
    fail("as_vector: the elements are not evenly spaced {0} after {0}; copy the matrix first",
         major == Major::row ? "row" : "column");
  }
  shape.form = Form::vector;
  shape.width *= shape.height;
  shape.height = 1;
  Strides strides = Strides::dense(shape);
  if (shape.width > 1) strides.gap = step - element;
  return rows.alias(shape, strides, rows.data());
}

Array vector_as_matrix(const Array& vector, i64 rows, i64 columns, Major major) {
  Shape shape = vector.shape();
  if (rows < 0 || columns < 0 || i128{rows} * columns != shape.width) {
    fail("as_matrix: {} elements do not make {} rows and {} columns", shape.width, rows, columns);
  }
  if (major == Major::column) return vector_as_matrix(vector, columns, rows, Major::row).transposed();
  shape.form = Form::image;
  shape.width = columns;
  shape.height = rows;
  check_shape(shape);
  Strides strides = Strides::pitched(shape, columns * (pixel_step(shape) + vector.strides().gap));
  strides.gap = vector.strides().gap;
  return vector.alias(shape, strides, vector.data());
}

}  // namespace onepass::detail
