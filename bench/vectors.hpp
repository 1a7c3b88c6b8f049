// The benchmark of vectors and matrices, and the peers that do the same work.
#pragma once

#include <map>
#include <onepass/matrix.hpp>

#include "timing.hpp"

namespace onepass::bench {

/// The vector workloads read `x` and `v`, and update `y` or write `out`.
struct Signals {
  Stream stream;
  Vector<f32> x;
  Vector<f32> v;
  Vector<f32> y;
  Vector<f32> out;
  /// For peers.
  Vector<f32> scratch;
};

inline constexpr f32 gain = 0.5F;
inline constexpr f32 bias = 0.25F;

/// Row-major: result = left * right, where the result is `rows` by `columns`.
struct ProductSize {
  std::string name;
  Type type;
  i64 rows;
  i64 columns;
  i64 terms;
  i64 items = 1;
  /// The right factor is stored as its transpose.
  bool transposed = false;
  bool accumulates = false;
  bool tf32 = false;
};

/// By workload name.
using VectorPeer = std::map<std::string, Work>;

// Each is empty unless the build found its library.
VectorPeer npp_signals(const Signals& signals);
VectorPeer cub_signals(const Signals& signals);
VectorPeer cublas_and_curand_signals(const Signals& signals);
Work cublas_product(const ProductSize& size, const Array& left, const Array& right, const Array& result,
                    const Stream& stream);

struct VectorRow {
  double us = 0;
  /// 0 where there is none.
  double floor_us = 0;
  double npp_us = 0;
  double cub_us = 0;
  /// Calling cuBLAS or cuRAND directly.
  double direct_us = 0;
};

struct VectorWorkload {
  std::string name;
  std::function<VectorRow()> measure;
};

std::vector<VectorWorkload> vector_workloads(const Stream& stream, double bytes_per_us, bool with_peers);

}  // namespace onepass::bench
