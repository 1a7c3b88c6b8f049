#include "vectors.hpp"

#include <algorithm>
#include <cmath>
#include <onepass/onepass.hpp>

namespace onepass::bench {
namespace {

struct Pass {
  std::string name;
  /// How many vectors' worth of bytes must move.
  int vectors;
  AnyExpr expr;
  Array destination = {};
};

std::vector<Pass> passes(const Signals& signals, i64 side) {
  const auto& [stream, x, v, y, out, scratch] = signals;
  const auto square_of = [&](const Vector<f32>& vector, Major major) { return as_matrix(vector, side, side, major); };
  const Matrix<f32> m = square_of(x, Major::row);
  const Array whole = square_of(out, Major::row).array();
  const Vector<f32> line = v.slice(0, side);
  return {
      {"add", 3, (x + v).erased(), out.array()},
      {"axpy", 3, (y + x * gain).erased(), y.array()},
      {"chain", 4, (y + x * (gain * v + bias)).erased(), y.array()},
      {"sigmoid", 2, (x | sigmoid()).erased(), out.array()},
      {"add_row", 2, (m + line).erased(), whole},
      {"add_column", 2, (m + as_column(line)).erased(), whole},
      {"add_column_major", 3, (square_of(x, Major::column) + square_of(v, Major::column)).erased(), whole.transposed()},
      {"outer", 1, outer(line, line).erased(), whole},
      {"sum", 1, (x | sum()).erased()},
      {"dot", 2, (x | dot(v)).erased()},
      {"norm", 1, (x | norm()).erased()},
      {"max_index", 1, (x | max_index()).erased()},
      {"energy", 3, ((x * v + y) | square() | sum()).erased()},
      {"running_sum", 2, (x | running_sum()).erased(), out.array()},
      {"uniform", 1, (out | random_uniform(1)).erased(), out.array()},
      {"normal", 1, (out | random_normal(1)).erased(), out.array()},
  };
}

std::vector<ProductSize> product_sizes(i64 side) {
  const i64 half = side / 2;
  return {
      {"matmul_f16", Type::f16, half, half, half},
      {"matmul_bf16", Type::bf16, half, half, half},
      {"matmul_f32", Type::f32, half, half, half},
      {.name = "matmul_tf32", .type = Type::f32, .rows = half, .columns = half, .terms = half, .tf32 = true},
      {"matmul_f64", Type::f64, half, half, half},
      {"matmul_small", Type::f32, side / 32, side / 32, side / 32},
      {"matmul_transposed", Type::bf16, half, half, half, 1, true},
      {"matmul_accumulated", Type::bf16, half, half, half, 1, false, true},
      {"matmul_batched", Type::f16, side / 16, side / 16, side / 16, 256},
      {"matrix_vector", Type::f32, side, 1, side},
      {"vector_matrix", Type::f32, 1, side, side},
  };
}

double largest_difference(const Stream& stream, const AnyExpr& first, const AnyExpr& second) {
  const Array errors = run(stream, std::array{first | AnyChain("max_error", {{"other", second}})})[0];
  std::vector<f64> per_item(errors.shape().elements());
  errors.to_host(std::as_writable_bytes(std::span(per_item)), stream);
  return *std::ranges::max_element(per_item);
}

AnyPrepared prepared(const Stream& stream, const AnyExpr& expr, const Array& destination) {
  return {stream, std::span(&expr, 1), std::span(&destination, destination ? 1 : 0)};
}

VectorRow measure_pass(const Pass& pass, const Stream& stream, const std::array<VectorPeer, 3>& peers) {
  const AnyPrepared call = prepared(stream, pass.expr, pass.destination);
  const Array expected = run(stream, std::array{pass.expr}, {.fuse = false})[0];
  call(stream);
  if (largest_difference(stream, call.results()[0], expected) != 0)
    throw Error(pass.name + ": the fused result is wrong");
  const auto peer_us = [&](const VectorPeer& peer) {
    return peer.contains(pass.name) ? median_us(stream, peer.at(pass.name)) : 0;
  };
  return {median_us(stream, [&] { call(stream); }), 0, peer_us(peers[0]), peer_us(peers[1]), peer_us(peers[2])};
}

VectorRow measure_product(const ProductSize& size, const Stream& stream, bool with_peer) {
  const auto drawn = [&](i64 rows, i64 columns, int seed) {
    const Shape shape{{.type = size.type, .batched = size.items > 1}, columns, rows, size.items};
    return run(stream, std::array{zeros(shape) | random_normal(seed)})[0];
  };
  const Array left = drawn(size.rows, size.terms, 1);
  const Array right = size.transposed ? drawn(size.columns, size.terms, 2) : drawn(size.terms, size.columns, 2);
  const Array ours = drawn(size.rows, size.columns, 3);
  const Array theirs = drawn(size.rows, size.columns, 3);
  const AnyChain product("matmul", {{"by", size.transposed ? right.transposed() : right},
                                    {"add", size.accumulates ? Operand(ours) : Operand()},
                                    {"precision", size.tf32 ? Precision::tf32 : Precision::full}});
  const AnyPrepared call = prepared(stream, AnyExpr(left) | product, ours);
  const Work own = [&] { call(stream); };
  const Work direct = with_peer ? cublas_product(size, left, right, theirs, stream) : nullptr;
  if (!direct) return {median_us(stream, own)};
  own();
  direct();
  // The sums deviate by the root of their length. This allows a last place of bf16 at eight deviations.
  if (!(largest_difference(stream, ours, theirs) <= std::sqrt(size.terms) / 16))
    throw Error(size.name + ": the result is not cuBLAS's");
  // A GPU slows as it heats, so the two take turns.
  constexpr int turns = 4;
  VectorRow row;
  for (int turn = 0; turn < 2 * turns; ++turn) {
    const bool is_own = turn % 4 == 0 || turn % 4 == 3;
    (is_own ? row.us : row.direct_us) += median_us(stream, is_own ? own : direct) / turns;
  }
  return row;
}

}  // namespace

#ifndef ONEPASS_WITH_CUB
VectorPeer cub_signals(const Signals& /*signals*/) { return {}; }
#endif

std::vector<VectorWorkload> vector_workloads(const Stream& stream, double bytes_per_us, bool with_peers) {
  const bool on_cpu = stream.device() == Device::cpu();
  const i64 side = on_cpu ? 1 << 11 : 1 << 13;
  const auto drawn = [&](int seed) { return run(stream, zeros<f32>(side * side) | random_normal(seed)); };
  const Signals signals{stream, drawn(1), drawn(2), drawn(3), drawn(4), drawn(5)};
  with_peers = with_peers && !on_cpu;
  std::array<VectorPeer, 3> peers;
  if (with_peers) peers = {npp_signals(signals), cub_signals(signals), cublas_and_curand_signals(signals)};

  std::vector<VectorWorkload> workloads;
  for (const Pass& pass : passes(signals, side)) {
    // The peers hold pointers into the signals.
    workloads.push_back({pass.name, [pass, peers, signals, bytes_per_us] {
                           VectorRow row = measure_pass(pass, signals.stream, peers);
                           row.floor_us = 1.0 * pass.vectors * signals.x.array().shape().bytes() / bytes_per_us;
                           return row;
                         }});
  }
  for (const ProductSize& size : product_sizes(side)) {
    workloads.push_back({size.name, [=] { return measure_product(size, stream, with_peers); }});
  }
  return workloads;
}

}  // namespace onepass::bench
