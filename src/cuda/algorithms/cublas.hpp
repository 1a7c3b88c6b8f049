// The few cuBLAS calls that onepass makes, declared here so that it needs no CUDA header.
#pragma once

#include "cuda/driver.hpp"

namespace onepass::cuda {

struct Cublas {
  enum Data : int { real_f32 = 0, real_f64 = 1, real_f16 = 2, complex_f32 = 4, complex_f64 = 5, real_bf16 = 14 };
  enum Compute : int { in_f32 = 68, in_f64 = 70, in_tf32 = 77 };
  static constexpr int default_algorithm = -1;
  static constexpr int no_narrow_partial_sums = 16;

  using Int = std::int64_t;
  using In = const void*;
  using Gemv = Status (*)(Handle, int, Int, Int, In, In, Int, In, Int, In, void*, Int);

  Library library;
  const char* (*status_text)(Status) = library["cublasGetStatusString"];
  Status (*create)(Handle*) = library["cublasCreate_v2"];
  Status (*set_math_mode)(Handle, int) = library["cublasSetMathMode"];
  Status (*set_stream)(Handle, Handle) = library["cublasSetStream_v2"];
  Status (*set_workspace)(Handle, void*, std::size_t) = library["cublasSetWorkspace_v2"];
  Status (*gemm)(Handle, int, int, Int, Int, Int, In, In, Data, Int, In, Data, Int, In, void*, Data, Int, Compute,
                 int) = library["cublasGemmEx_64"];
  Status (*gemm_batch)(Handle, int, int, Int, Int, Int, In, In, Data, Int, Int, In, Data, Int, Int, In, void*, Data,
                       Int, Int, Int, Compute, int) = library["cublasGemmStridedBatchedEx_64"];
  std::array<Gemv, 4> gemv{library["cublasSgemv_v2_64"], library["cublasDgemv_v2_64"], library["cublasCgemv_v2_64"],
                           library["cublasZgemv_v2_64"]};
};

}  // namespace onepass::cuda
