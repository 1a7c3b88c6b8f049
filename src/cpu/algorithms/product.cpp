// Matrix products through OpenBLAS. Its Fortran routines take everything by address, so one signature serves all types.
#include "plan/product.hpp"

#include <tbb/blocked_range2d.h>

#include <climits>

#include "base/element.hpp"
#include "base/library.hpp"
#include "base/parallel.hpp"
#include "cpu/algorithm.hpp"

namespace onepass::cpu {
namespace {
using plan::MatrixView;

struct OpenBlas {
  using Int = const int*;
  using In = const void*;
  using Gemm = void (*)(const char*, const char*, Int, Int, Int, In, In, Int, In, Int, In, void*, Int);
  using Gemv = void (*)(const char*, Int, Int, In, In, Int, In, Int, In, void*, Int);

  Library library;
  std::array<Gemm, 4> gemm{library["sgemm_"], library["dgemm_"], library["cgemm_"], library["zgemm_"]};
  std::array<Gemv, 4> gemv{library["sgemv_"], library["dgemv_"], library["cgemv_"], library["zgemv_"]};
};

const OpenBlas& open_blas() {
  static const OpenBlas& api = *new OpenBlas([] {
    Library library({"libopenblas.so.0"});
    if (!library) {
      fail(
          "matmul: OpenBLAS, which multiplies matrices on the CPU, was not found (libopenblas.so.0); install Debian's "
          "libopenblas0 package or conda-forge's libopenblas");
    }
    return OpenBlas{library};
  }());
  return api;
}

template <class To, class From>
To converted(From value) {
  if constexpr (is_half<From>) {
    return widen(value);
  } else if constexpr (is_half<To>) {
    return narrow<To>(value);
  } else {
    return value;
  }
}

template <class To, class From>
void copy_as(const MatrixView& to, const MatrixView& from) {
  const auto column_of = [](const MatrixView& view, i64 line) {
    return view.data + line / view.columns * view.item_step + line % view.columns * view.column_step;
  };
  constexpr std::size_t tile_columns = 16;
  constexpr std::size_t tile_rows = 4096;
  const tbb::blocked_range2d<i64> all(0, to.items * to.columns, tile_columns, 0, to.rows, tile_rows);
  in_parallel(all, [&](const tbb::blocked_range2d<i64>& tile) {
    for (i64 line = tile.rows().begin(); line < tile.rows().end(); ++line) {
      std::byte* const target = column_of(to, line);
      const std::byte* const source = column_of(from, line);
      for (int part = 0; part < to.parts; ++part) {
        for (i64 row = tile.cols().begin(); row < tile.cols().end(); ++row) {
          reinterpret_cast<To*>(target + row * to.row_step)[part] =
              converted<To>(reinterpret_cast<const From*>(source + row * from.row_step)[part]);
        }
      }
    }
  });
}

void multiply_item(const plan::Gemm& gemm, i64 item) {
  const i64 element = i64{size_of(gemm.type)} * (gemm.complex ? 2 : 1);
  const auto data = [&](const plan::BlasMatrix& matrix) { return matrix.data + item * matrix.item_step * element; };
  const auto letter = [](const plan::BlasMatrix& matrix) { return matrix.transposed ? "T" : "N"; };
  const auto ints = [](auto... wide) { return std::array{static_cast<int>(wide)...}; };
  const void* alpha = gemm.alpha.address_for(gemm.type);
  const void* beta = gemm.beta.address_for(gemm.type);
  const auto [m, n, k, lda, ldb, ldc] = ints(gemm.m, gemm.n, gemm.k, gemm.a.leading, gemm.b.leading, gemm.c.leading);
  if (n == 1) {
    const auto [rows, columns, step] = std::apply(ints, gemm.as_gemv());
    return open_blas().gemv.at(gemm.routine())(letter(gemm.a), &rows, &columns, alpha, data(gemm.a), &lda, data(gemm.b),
                                               &step, beta, data(gemm.c), &n);
  }
  open_blas().gemm.at(gemm.routine())(letter(gemm.a), letter(gemm.b), &m, &n, &k, alpha, data(gemm.a), &lda,
                                      data(gemm.b), &ldb, beta, data(gemm.c), &ldc);
}

class HostBlas : public plan::Blas {
 public:
  Type working_type(Type stored) const override { return stored == Type::f64 ? stored : Type::f32; }
  i64 max_leading() const override { return INT_MAX; }

  std::byte* scratch(i64 bytes) override { return scratch_.emplace_back(bytes).data(); }

  void copy(const MatrixView& to, const MatrixView& from) override {
    if (to.type == Type::f64) return copy_as<f64, f64>(to, from);
    if (from.type == Type::f16) return copy_as<f32, f16>(to, from);
    if (from.type == Type::bf16) return copy_as<f32, bf16>(to, from);
    if (to.type == Type::f16) return copy_as<f16, f32>(to, from);
    if (to.type == Type::bf16) return copy_as<bf16, f32>(to, from);
    copy_as<f32, f32>(to, from);
  }

  void multiply(const plan::Gemm& gemm) override {
    // OpenBLAS has threads of its own for a larger product.
    constexpr double max_serial_terms = 64 * 64 * 64;
    if (1.0 * gemm.m * gemm.n * gemm.k <= max_serial_terms) {
      return in_parallel(i64{0}, gemm.items, [&](i64 item) { multiply_item(gemm, item); });
    }
    for (i64 item = 0; item < gemm.items; ++item) multiply_item(gemm, item);
  }

 private:
  std::vector<std::vector<std::byte>> scratch_;
};

const Algorithm product(graph::product_algorithm, [](const plan::Call& call) {
  HostBlas blas;
  run_product(call, blas);
});

}  // namespace
}  // namespace onepass::cpu
