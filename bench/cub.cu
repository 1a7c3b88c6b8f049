// The vector workloads as CUB's users would write them: each is one fused call.
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>
#include <onepass/error.hpp>

#include "vectors.hpp"

namespace onepass::bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(std::string("CUB failed: ") + cudaGetErrorString(status));
}

struct Axpy {
  __device__ float operator()(float x, float y) const { return y + x * gain; }
};
struct Chained {
  __device__ float operator()(float x, float v, float y) const { return y + x * (gain * v + bias); }
};
struct Sigmoid {
  __device__ float operator()(float x) const { return 1 / (1 + expf(-x)); }
};
struct Square {
  __device__ float operator()(float x) const { return x * x; }
};
struct Dot {
  const float* x;
  const float* v;
  __device__ float operator()(int k) const { return x[k] * v[k]; }
};
struct Energy {
  Dot product;
  const float* y;
  __device__ float operator()(int k) const { return Square()(product(k) + y[k]); }
};

}  // namespace

VectorPeer cub_signals(const Signals& signals) {
  cudaSetDevice(signals.stream.device().index);
  cudaStream_t stream = signals.stream.native_handle();
  const auto n = static_cast<int>(signals.x.length());
  float* x = signals.x.data();
  float* v = signals.v.data();
  float* y = signals.y.data();
  float* out = signals.out.data();
  void* scratch = signals.scratch.data();
  std::size_t bytes = n * sizeof(float);
  const auto map = [=](float* to, auto formula, auto... from) -> Work {
    return [=] { check(cub::DeviceTransform::Transform(::cuda::std::tuple(from...), to, n, formula, stream)); };
  };
  const auto sum = [=](auto from, auto term) -> Work {
    return [=]() mutable {
      check(cub::DeviceReduce::TransformReduce(scratch, bytes, from, out, n, ::cuda::std::plus(), term, 0.F, stream));
    };
  };
  const thrust::counting_iterator<int> places(0);
  return {
      {"add", map(out, ::cuda::std::plus(), x, v)},
      {"axpy", map(y, Axpy(), x, y)},
      {"chain", map(y, Chained(), x, v, y)},
      {"sigmoid", map(out, Sigmoid(), x)},
      {"sum", [=]() mutable { check(cub::DeviceReduce::Sum(scratch, bytes, x, out, n, stream)); }},
      {"dot", sum(places, Dot{x, v})},
      {"norm", sum(x, Square())},
      {"max_index",
       [=]() mutable {
         check(cub::DeviceReduce::ArgMax(scratch, bytes, x, out, reinterpret_cast<i64*>(out + 2), n, stream));
       }},
      {"energy", sum(places, Energy{{x, v}, y})},
      {"running_sum", [=]() mutable { check(cub::DeviceScan::InclusiveSum(scratch, bytes, x, out, n, stream)); }},
  };
}

}  // namespace onepass::bench
