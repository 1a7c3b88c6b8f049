#include "plan/product.hpp"

#include "base/shape.hpp"

namespace onepass::plan {
namespace {

MatrixView view_of(const Tensor& tensor, bool transposed, i64 items) {
  const auto& [data, strides, shape, present] = tensor;
  const MatrixView view{data,
                        shape.type,
                        shape.channels,
                        shape.height,
                        shape.width,
                        items,
                        strides.row,
                        pixel_step(shape) + strides.gap,
                        shape.batched ? strides.item : 0};
  return transposed ? view.transposed() : view;
}

class Product {
 public:
  Product(Blas& blas, Type type) : blas_(blas), type_(blas.working_type(type)) {}

  Type type() const { return type_; }

  std::optional<BlasMatrix> column_major(const MatrixView& view) const {
    const i64 element = view.element_bytes();
    const i64 column_step = view.columns == 1 ? view.rows * element : view.column_step;
    const i64 item_step = view.items == 1 ? 0 : view.item_step;
    const i64 offsets = static_cast<i64>(reinterpret_cast<std::uintptr_t>(view.data)) | column_step | item_step;
    const i64 leading = column_step / element;
    if (view.type != type_ || (view.rows > 1 && view.row_step != element) || offsets % element != 0 || item_step < 0 ||
        leading < view.rows || leading > blas_.max_leading()) {
      return std::nullopt;
    }
    return BlasMatrix{view.data, false, leading, item_step / element};
  }

  BlasMatrix factor(const MatrixView& view) {
    if (const auto plain = column_major(view)) return *plain;
    if (auto flipped = column_major(view.transposed())) {
      flipped->transposed = true;
      return *flipped;
    }
    const bool flips = runs_along_rows(view);
    MatrixView source = flips ? view.transposed() : view;
    if (source.item_step == 0) source.items = 1;
    const MatrixView packed = dense_like(source);
    copy(packed, source);
    return dense_matrix(packed, flips);
  }

  MatrixView dense_like(MatrixView view) {
    view.type = type_;
    view.row_step = view.element_bytes();
    view.column_step = view.rows * view.row_step;
    view.item_step = view.columns * view.column_step;
    view.data = blas_.scratch(view.items * view.item_step);
    return view;
  }

  static BlasMatrix dense_matrix(const MatrixView& dense, bool transposed) {
    return {dense.data, transposed, dense.rows, dense.items == 1 ? 0 : dense.rows * dense.columns};
  }

  void copy(const MatrixView& to, const MatrixView& from) {
    if (runs_along_rows(to)) return blas_.copy(to.transposed(), from.transposed());
    blas_.copy(to, from);
  }

  /// Whether a row's elements are closer together than a column's.
  static bool runs_along_rows(const MatrixView& view) {
    return view.columns > 1 && (view.rows == 1 || std::abs(view.column_step) < std::abs(view.row_step));
  }

 private:
  Blas& blas_;
  Type type_;
};

bool same_view(const MatrixView& a, const MatrixView& b) {
  return a.data == b.data && a.row_step == b.row_step && a.column_step == b.column_step && a.item_step == b.item_step;
}

}  // namespace

void run_product(const Call& call, Blas& blas) {
  const auto spec = call.options.get<graph::ProductSpec>();
  const Shape& shape = call.outputs[0].shape;
  const auto view = [&](const Tensor& tensor, bool transposed) { return view_of(tensor, transposed, shape.items); };
  // BLAS writes columns, so a result that is stored in rows is computed as its transpose.
  const bool flips = Product::runs_along_rows(view(call.outputs[0], spec.gives_column));
  MatrixView a = view(call.inputs[0], spec.transposes_left != flips);
  MatrixView b = view(call.inputs[1], spec.transposes_right != flips);
  if (flips) std::swap(a, b);
  const MatrixView result = view(call.outputs[0], spec.gives_column != flips);

  Product product(blas, shape.type);
  const std::optional<BlasMatrix> direct = product.column_major(result);
  const MatrixView sums = direct ? result : product.dense_like(result);
  const Number beta = call.inputs.size() > 2 ? call.numbers[1] : 0;
  if (beta != 0) {
    const MatrixView addend = view(call.inputs[2], spec.gives_column != flips);
    if (!direct || !same_view(sums, addend)) product.copy(sums, addend);
  }
  blas.multiply({product.type(), shape.complex, spec.allows_tf32, result.rows, result.columns, a.columns, shape.items,
                 product.factor(a), product.factor(b), direct ? *direct : Product::dense_matrix(sums, false),
                 BlasNumber(call.numbers[0]), BlasNumber(beta)});
  if (!direct) product.copy(result, sums);
}

}  // namespace onepass::plan
