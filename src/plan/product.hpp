// Turns a product of views with any strides into one BLAS call, and copies only the views that BLAS cannot take.
#pragma once

#include "graph/product.hpp"
#include "plan/call.hpp"

namespace onepass::plan {

/// A batch of matrices. The steps are in bytes.
struct MatrixView {
  std::byte* data;
  Type type;
  /// 2 if complex.
  int parts;
  i64 rows;
  i64 columns;
  i64 items;
  i64 row_step;
  i64 column_step;
  i64 item_step;

  i64 element_bytes() const { return i64{size_of(type)} * parts; }
  MatrixView transposed() const { return {data, type, parts, columns, rows, items, column_step, row_step, item_step}; }
};

/// Column-major. The steps are in elements.
struct BlasMatrix {
  std::byte* data;
  bool transposed;
  i64 leading;
  i64 item_step;
};

/// A real number in the forms that BLAS takes by address, complex ones included.
class BlasNumber {
 public:
  explicit BlasNumber(Number value) : narrow_{static_cast<f32>(value)}, wide_{static_cast<f64>(value)} {}
  const void* address_for(Type type) const {
    return type == Type::f64 ? static_cast<const void*>(wide_.data()) : narrow_.data();
  }

 private:
  // As cuComplex and cuDoubleComplex are: cuBLAS reads them with aligned loads.
  alignas(8) std::array<f32, 2> narrow_;
  alignas(16) std::array<f64, 2> wide_;
};

/// c = alpha * a * b + beta * c, where a is m by k and b is k by n.
struct Gemm {
  Type type;
  bool complex;
  bool allows_tf32;
  i64 m;
  i64 n;
  i64 k;
  i64 items;
  BlasMatrix a;
  BlasMatrix b;
  BlasMatrix c;
  BlasNumber alpha;
  BlasNumber beta;

  /// For f32 and f64: the place of the routine's letter in "sdcz".
  int routine() const { return (type == Type::f64 ? 1 : 0) + (complex ? 2 : 0); }
  /// If n is 1, the same as a matrix-vector product: the rows and columns of a as stored, and the step along b.
  std::array<i64, 3> as_gemv() const {
    return {a.transposed ? k : m, a.transposed ? m : k, b.transposed ? b.leading : 1};
  }
};

/// What a back end provides.
class Blas {
 public:
  virtual ~Blas() = default;
  virtual Type working_type(Type stored) const = 0;
  virtual i64 max_leading() const = 0;
  /// It lives as long as this object.
  virtual std::byte* scratch(i64 bytes) = 0;
  /// The views have one size, and rows are the better axis to walk along.
  virtual void copy(const MatrixView& to, const MatrixView& from) = 0;
  virtual void multiply(const Gemm& gemm) = 0;
};

/// The addend may be the result itself.
void run_product(const Call& call, Blas& blas);

}  // namespace onepass::plan
