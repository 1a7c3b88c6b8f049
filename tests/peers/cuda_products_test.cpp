// What only a GPU shows of products and random numbers, and their declarations beside CUDA's headers.
#include <cuda_runtime_api.h>

#include <future>

#include "../support.hpp"
#include "cuda/algorithms/cublas.hpp"
#include "graph/random_bits.hpp"
#if __has_include(<cublas_api.h>) && __has_include(<curand.h>)
#include <cublas_v2.h>
#include <curand.h>
#define ONEPASS_HAS_HEADERS
#endif

namespace onepass::test {
namespace {
using testing::Each;
using testing::ElementsAre;

#ifdef ONEPASS_HAS_HEADERS
using cuda::Cublas;
using graph::CurandEngine;
static_assert(+Cublas::real_f16 == CUDA_R_16F && +Cublas::real_bf16 == CUDA_R_16BF && +Cublas::real_f32 == CUDA_R_32F);
static_assert(+Cublas::real_f64 == CUDA_R_64F && +Cublas::complex_f32 == CUDA_C_32F &&
              +Cublas::complex_f64 == CUDA_C_64F);
static_assert(+Cublas::in_f32 == CUBLAS_COMPUTE_32F && +Cublas::in_f64 == CUBLAS_COMPUTE_64F);
static_assert(+Cublas::in_tf32 == CUBLAS_COMPUTE_32F_FAST_TF32 && Cublas::default_algorithm == CUBLAS_GEMM_DEFAULT);
static_assert(Cublas::no_narrow_partial_sums == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
static_assert(CUBLAS_OP_N == 0 && CUBLAS_OP_T == 1);
static_assert(CurandEngine::xorwow == CurandEngine{CURAND_RNG_PSEUDO_XORWOW});
static_assert(CurandEngine::mrg32k3a == CurandEngine{CURAND_RNG_PSEUDO_MRG32K3A});
static_assert(CurandEngine::mtgp32 == CurandEngine{CURAND_RNG_PSEUDO_MTGP32});
static_assert(CurandEngine::mt19937 == CurandEngine{CURAND_RNG_PSEUDO_MT19937});
static_assert(CurandEngine::sobol32 == CurandEngine{CURAND_RNG_QUASI_SOBOL32});
static_assert(CurandEngine::scrambled_sobol32 == CurandEngine{CURAND_RNG_QUASI_SCRAMBLED_SOBOL32});
static_assert(CurandEngine::sobol64 == CurandEngine{CURAND_RNG_QUASI_SOBOL64});
static_assert(CurandEngine::scrambled_sobol64 == CurandEngine{CURAND_RNG_QUASI_SCRAMBLED_SOBOL64});
#endif

class GpuProducts : public OnDevice {};
INSTANTIATE_ON_GPU(GpuProducts);

TEST_P(GpuProducts, AGraphReplaysAProductAndRefusesCurand) {
  const Matrix<f32> ones = filled<f32>(64, 4096, 1, stream());
  const Matrix<f32> total(64, 64, stream());
  const auto accumulate = prepare_into(stream(), total, matmul(ones, ones.transposed(), {.add = total}));
  const auto stateful = prepare(stream(), zeros<f32>(9) | random_normal(1, {.engine = RandomEngine::xorwow}));
  cudaStream_t native = stream().native_handle();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal), cudaSuccess);
  accumulate(stream());
  EXPECT_THAT([&] { stateful(stream()); }, fails_with("cannot be captured"));
  ASSERT_EQ(cudaStreamEndCapture(native, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  for (int launch = 0; launch < 3; ++launch) cudaGraphLaunch(replay, native);
  EXPECT_THAT(total.to_host(stream()), Each(3 * 4096));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST_P(GpuProducts, ThreadsMultiplyAndDrawAtOnce) {
  const auto draws = [](const Stream& on, int seed) {
    return run(on, zeros<u32>(5000) | random_uniform(seed, {.engine = RandomEngine::xorwow}));
  };
  const auto work = [&](int value) {
    const Stream own(GetParam());
    // A long sum for few results is split, through the workspace.
    const Matrix<f32> a = filled<f32>(16, 1 << 14, value, own);
    const Matrix<f32> total(16, 16, own);
    Vector<u32> drawn;
    for (int turn = 0; turn < 20; ++turn) {
      run_into(own, total, matmul(a, a.transposed(), {.add = total}));
      drawn = draws(own, value);
    }
    EXPECT_THAT(total.to_host(own), Each(20 * value * value << 14));
    const Stream cpu(Device::cpu());
    EXPECT_TRUE(drawn.to_host(own) == draws(cpu, value).to_host(cpu));
  };
  std::vector<std::future<void>> threads;
  for (const int value : {1, 2, 3, 4}) threads.push_back(std::async(std::launch::async, work, value));
  for (std::future<void>& thread : threads) thread.get();
}

// On the host this engine takes seconds to seed, so it is drawn there only once.
TEST_P(GpuProducts, TheMersenneTwisterStartsAgainFromEachSeed) {
  const auto draw = [](const Stream& on, int seed) {
    return run(on, zeros<u32>(20001) | random_uniform(seed, {.engine = RandomEngine::mt19937})).to_host(on);
  };
  const std::vector<u32> expected = draw(Stream(Device::cpu()), 5);
  std::vector<bool> matches;
  for (const int seed : {5, 5, 6, 5}) matches.push_back(draw(stream(), seed) == expected);
  EXPECT_THAT(matches, testing::ElementsAre(true, true, false, true));
}

TEST_P(GpuProducts, LengthsPassTwoToTheThirtyOne) {
  constexpr i64 rows = (1 << 16) + 8;
  constexpr i64 columns = 1 << 15;
  constexpr i64 length = rows * columns;
  if (GetParam().memory().free < 6 * length) GTEST_SKIP() << "too little memory";
  const Vector<f16> ones = filled<f16>(length, 1, stream());
  const auto [front, back] = split(ones, length - 2);
  run_into(stream(), back, back * 513);
  EXPECT_THAT(run(stream(), ones * 2 | sum()).to_host(stream()), ElementsAre(2 * (length + 1024)));
  const auto last_drawn = [&](i64 count) {
    return run(stream(), zeros<u8>(count) | random_uniform(1, {.offset = length - count}))
        .slice(count - 9, 9)
        .to_host(stream());
  };
  EXPECT_EQ(last_drawn(length), last_drawn(9));
  const Matrix<f16> matrix = as_matrix(ones, rows, columns);
  const Vector<f32> sums = run(stream(), matmul(matrix, matrix.row(0)) | convert<f32>());
  EXPECT_THAT(sums.slice(rows - 2, 2).to_host(stream()), ElementsAre(columns, columns + 1024));
}

}  // namespace
}  // namespace onepass::test
