// The vector workloads as NPP's, cuBLAS's and cuRAND's users would write them.
#include <cmath>
#include <onepass/error.hpp>

#include "vectors.hpp"
#ifdef ONEPASS_WITH_NPP
#include "npp_support.hpp"
#endif
#ifdef ONEPASS_WITH_CUBLAS
#include <cublas_v2.h>
#include <curand.h>
#endif

namespace onepass::bench {

VectorPeer npp_signals([[maybe_unused]] const Signals& signals) {
#ifdef ONEPASS_WITH_NPP
  const NppStreamContext cx = npp_context(signals.stream);
  const std::size_t n = signals.x.length();
  const f32* x = signals.x.data();
  const f32* v = signals.v.data();
  f32* y = signals.y.data();
  f32* out = signals.out.data();
  auto* scratch = reinterpret_cast<Npp8u*>(signals.scratch.data());
  return {
      {"add", [=] { check_npp(nppsAdd_32f_Ctx(x, v, out, n, cx)); }},
      {"axpy", [=] { check_npp(nppsAddProductC_32f_Ctx(x, gain, y, n, cx)); }},
      {"chain",
       [=] {
         check_npp(nppsMulC_32f_Ctx(v, gain, out, n, cx));
         check_npp(nppsAddC_32f_I_Ctx(bias, out, n, cx));
         check_npp(nppsAddProduct_32f_Ctx(x, out, y, n, cx));
       }},
      {"sigmoid",
       [=] {
         check_npp(nppsMulC_32f_Ctx(x, -1, out, n, cx));
         check_npp(nppsExp_32f_I_Ctx(out, n, cx));
         check_npp(nppsAddC_32f_I_Ctx(1, out, n, cx));
         check_npp(nppsDivCRev_32f_I_Ctx(1, out, n, cx));
       }},
      {"sum", [=] { check_npp(nppsSum_32f_Ctx(x, n, out, scratch, cx)); }},
      {"dot", [=] { check_npp(nppsDotProd_32f_Ctx(x, v, n, out, scratch, cx)); }},
      {"norm", [=] { check_npp(nppsNorm_L2_32f_Ctx(x, n, out, scratch, cx)); }},
      {"max_index", [=] { check_npp(nppsMaxIndx_32f_Ctx(x, n, out, reinterpret_cast<int*>(out + 1), scratch, cx)); }},
      {"energy",
       [=] {
         check_npp(nppsMul_32f_Ctx(x, v, out, n, cx));
         check_npp(nppsAdd_32f_I_Ctx(y, out, n, cx));
         check_npp(nppsDotProd_32f_Ctx(out, out, n, out, scratch, cx));
       }},
  };
#else
  return {};
#endif
}

#ifdef ONEPASS_WITH_CUBLAS
namespace {

void check(int status) {
  if (status != 0) throw Error("cuBLAS or cuRAND failed with status " + std::to_string(status));
}

std::shared_ptr<cublasContext> make_handle(const Stream& stream) {
  cublasHandle_t handle = nullptr;
  cudaSetDevice(stream.device().index);
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, stream.native_handle()));
  return {handle, cublasDestroy};
}

cudaDataType data_type(Type type) {
  if (size_of(type) == 2) return type == Type::f16 ? CUDA_R_16F : CUDA_R_16BF;
  return type == Type::f32 ? CUDA_R_32F : CUDA_R_64F;
}

}  // namespace

VectorPeer cublas_and_curand_signals(const Signals& signals) {
  const auto blas = make_handle(signals.stream);
  const auto to_device = make_handle(signals.stream);
  check(cublasSetPointerMode(to_device.get(), CUBLAS_POINTER_MODE_DEVICE));
  curandGenerator_t made = nullptr;
  check(curandCreateGenerator(&made, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  const std::shared_ptr<curandGenerator_st> philox(made, curandDestroyGenerator);
  check(curandSetStream(made, signals.stream.native_handle()));
  const auto n = static_cast<int>(signals.x.length());
  const auto side = static_cast<int>(std::sqrt(n));
  const f32* x = signals.x.data();
  const f32* v = signals.v.data();
  f32* y = signals.y.data();
  f32* out = signals.out.data();
  static constexpr f32 one = 1;
  static constexpr f32 zero = 0;
  return {
      {"axpy", [=] { check(cublasSaxpy(blas.get(), n, &gain, x, 1, y, 1)); }},
      {"outer",
       [=] {
         check(cublasSgemm(blas.get(), CUBLAS_OP_N, CUBLAS_OP_N, side, side, 1, &one, v, side, v, 1, &zero, out, side));
       }},
      {"dot", [=] { check(cublasSdot(to_device.get(), n, x, 1, v, 1, out)); }},
      {"norm", [=] { check(cublasSnrm2(to_device.get(), n, x, 1, out)); }},
      {"uniform", [=] { check(curandGenerateUniform(philox.get(), out, n)); }},
      {"normal", [=] { check(curandGenerateNormal(philox.get(), out, n, 0, 1)); }},
  };
}

// cuBLAS is column-major, so it computes the transposed result from the factors in reverse order.
Work cublas_product(const ProductSize& size, const Array& left, const Array& right, const Array& result,
                    const Stream& stream) {
  return [=, handle = make_handle(stream)] {
    const auto [m, n, k] =
        std::array<int, 3>{static_cast<int>(size.columns), static_cast<int>(size.rows), static_cast<int>(size.terms)};
    const std::array<f32, 2> narrow{0, 1};
    const std::array<f64, 2> wide{0, 1};
    const auto number = [&](int value) {
      return size.type == Type::f64 ? static_cast<const void*>(&wide.at(value)) : &narrow.at(value);
    };
    const auto floats = [](const Array& array) { return static_cast<f32*>(array.data()); };
    if (m == 1) {
      return check(cublasSgemv(handle.get(), CUBLAS_OP_T, k, n, &narrow[1], floats(left), k, floats(right), 1,
                               &narrow[0], floats(result), 1));
    }
    if (n == 1) {
      return check(cublasSgemv(handle.get(), CUBLAS_OP_N, m, k, &narrow[1], floats(right), m, floats(left), 1,
                               &narrow[0], floats(result), 1));
    }
    const cudaDataType data = data_type(size.type);
    const cublasComputeType_t single = size.tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    check(cublasGemmStridedBatchedEx(handle.get(), size.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, m, n, k,
                                     number(1), right.data(), data, size.transposed ? k : m, size.columns * k,
                                     left.data(), data, k, size.rows * k, number(size.accumulates ? 1 : 0),
                                     result.data(), data, m, size.rows * m, static_cast<int>(size.items),
                                     size.type == Type::f64 ? CUBLAS_COMPUTE_64F : single, CUBLAS_GEMM_DEFAULT));
  };
}
#else
VectorPeer cublas_and_curand_signals(const Signals& /*signals*/) { return {}; }
Work cublas_product(const ProductSize& /*size*/, const Array& /*left*/, const Array& /*right*/, const Array& /*result*/,
                    const Stream& /*stream*/) {
  return nullptr;
}
#endif

}  // namespace onepass::bench
