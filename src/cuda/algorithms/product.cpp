// Matrix products through cuBLAS.
#include "plan/product.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "base/math.hpp"
#include "base/toolkit.hpp"
#include "cuda/algorithm.hpp"
#include "cuda/algorithms/cublas.hpp"
#include "cuda/gpu.hpp"
#include "texts/matrix_copy.hpp"

namespace onepass::cuda {
namespace {
using plan::MatrixView;

/// What cuBLAS's manual recommends for the newest GPUs.
constexpr i64 workspace_bytes = 32 << 20;

const Cublas& cublas() {
  static const Cublas& api =
      *new Cublas{open_toolkit_library(versions_of("libcublas.so", driver_version()),
                                       "matmul: cuBLAS, which multiplies matrices on a GPU, was not found; install "
                                       "NVIDIA's or conda-forge's libcublas package, version 12 or newer")};
  return api;
}

void check_cublas(Status status) {
  if (status != success) fail("matmul: cuBLAS failed: {}", cublas().status_text(status));
}

/// A handle has one stream and one workspace at a time, so each call borrows one. They live until the process ends.
class BorrowedHandle {
 public:
  explicit BorrowedHandle(int device) : device_(device) {
    if (const std::lock_guard lock(pool().mutex); !pool().idle[device].empty()) {
      held_ = pool().idle[device].back();
      pool().idle[device].pop_back();
      return;
    }
    check_cublas(cublas().create(&held_.handle));
    check_cublas(cublas().set_math_mode(held_.handle, Cublas::no_narrow_partial_sums));
  }
  BorrowedHandle(const BorrowedHandle&) = delete;
  BorrowedHandle& operator=(const BorrowedHandle&) = delete;
  ~BorrowedHandle() {
    const std::lock_guard lock(pool().mutex);
    pool().idle[device_].push_back(held_);
  }

  /// A small product's time is the host's, so a handle that is already set up is left as it is.
  Handle on(void* stream, std::byte* workspace) {
    if (held_.stream == stream && held_.workspace == workspace) return held_.handle;
    held_.workspace = nullptr;
    check_cublas(cublas().set_stream(held_.handle, stream));
    check_cublas(cublas().set_workspace(held_.handle, workspace, workspace_bytes));
    held_ = {held_.handle, stream, workspace};
    return held_.handle;
  }

 private:
  struct Held {
    Handle handle = nullptr;
    void* stream = nullptr;
    std::byte* workspace = nullptr;
  };
  struct Pool {
    std::mutex mutex;
    std::map<int, std::vector<Held>> idle;
  };
  static Pool& pool() {
    static Pool& handles = *new Pool;
    return handles;
  }

  int device_;
  Held held_;
};

Cublas::Data data_type(const plan::Gemm& gemm) {
  constexpr std::array by_routine{Cublas::real_f32, Cublas::real_f64, Cublas::complex_f32, Cublas::complex_f64};
  if (size_of(gemm.type) == 2) return gemm.type == Type::f16 ? Cublas::real_f16 : Cublas::real_bf16;
  return by_routine.at(gemm.routine());
}

Status enqueue(Handle handle, const plan::Gemm& gemm) {
  const auto& [type, complex, allows_tf32, m, n, k, items, a, b, c, scale, add_scale] = gemm;
  const void* alpha = scale.address_for(type);
  const void* beta = add_scale.address_for(type);
  if (n == 1 && items == 1 && size_of(type) > 2) {
    const auto [rows, columns, step] = gemm.as_gemv();
    return cublas().gemv.at(gemm.routine())(handle, a.transposed, rows, columns, alpha, a.data, a.leading, b.data, step,
                                            beta, c.data, 1);
  }
  const Cublas::Data data = data_type(gemm);
  Cublas::Compute compute = type == Type::f64 ? Cublas::in_f64 : Cublas::in_f32;
  if (type == Type::f32 && allows_tf32) compute = Cublas::in_tf32;
  if (items == 1) {
    return cublas().gemm(handle, a.transposed, b.transposed, m, n, k, alpha, a.data, data, a.leading, b.data, data,
                         b.leading, beta, c.data, data, c.leading, compute, Cublas::default_algorithm);
  }
  return cublas().gemm_batch(handle, a.transposed, b.transposed, m, n, k, alpha, a.data, data, a.leading, a.item_step,
                             b.data, data, b.leading, b.item_step, beta, c.data, data, c.leading, c.item_step, items,
                             compute, Cublas::default_algorithm);
}

/// A matrix's columns are the kernel's lines.
BufferArgument lines_of(const MatrixView& view) {
  return {reinterpret_cast<char*>(view.data), view.column_step, 0, view.item_step, view.row_step, 0, 0};
}

class GpuBlas : public plan::Blas {
 public:
  explicit GpuBlas(Launcher& launcher) : launcher_(launcher) {}

  Type working_type(Type stored) const override { return stored; }
  i64 max_leading() const override { return max_array_bytes; }
  std::byte* scratch(i64 bytes) override { return launcher_.scratch<std::byte>(bytes); }

  void copy(const MatrixView& to, const MatrixView& from) override {
    BufferArgument target = lines_of(to);
    BufferArgument source = lines_of(from);
    i64 length = to.rows;
    int word_bytes = size_of(to.type);
    int words = to.parts;
    if (to.row_step == to.element_bytes() && from.row_step == to.row_step) {
      constexpr i64 widest_word = 16;
      i64 offsets = widest_word | to.rows * to.row_step;
      for (const BufferArgument& side : {target, source})
        offsets |= std::bit_cast<i64>(side.data) | side.row | side.item;
      target.column = source.column = word_bytes = static_cast<int>(offsets & -offsets);
      length = to.rows * to.row_step / word_bytes;
      words = 1;
    }
    const auto across = static_cast<int>(std::bit_ceil<std::uint64_t>(std::min<i64>(length, block_threads)));
    const int down = block_threads / across;
    const Grid grid{{ceil_div(length, across), std::min<i64>(ceil_div(to.columns, down), max_grid_rows),
                     std::min<i64>(to.items, max_grid_rows)},
                    {across, down}};
    launcher_.launch({texts::matrix_copy, {}, "copy_matrices"}, grid, target, source, length,
                     static_cast<int>(to.columns), static_cast<int>(to.items), word_bytes, words);
  }

  void multiply(const plan::Gemm& gemm) override {
    // With a workspace of ours, cuBLAS allocates nothing and shares nothing between streams or graphs.
    std::byte* workspace = scratch(workspace_bytes);
    if (launcher_.dry() && !gpu_present()) return;
    // A dry run makes the first handle, so that a prepared call need not.
    BorrowedHandle handle(launcher_.device_index());
    launcher_.on_stream([&](void* stream) { check_cublas(enqueue(handle.on(stream, workspace), gemm)); });
  }

 private:
  Launcher& launcher_;
};

const Algorithm product(graph::product_algorithm, [](const plan::Call& call, Launcher& launcher) {
  GpuBlas blas(launcher);
  run_product(call, blas);
});

}  // namespace
}  // namespace onepass::cuda
