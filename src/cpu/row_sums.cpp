// Sums and extremes of a row, and the weighted sums of a resample.
#include <cmath>
#include <limits>

#include "cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// The lanes are fixed, not the processor's, so a float sum has the same bits everywhere.
template <class Total, class Term, auto combine>
Total fold_lanes(const void* row, int count, Total start) {
  const auto* terms = static_cast<const Term*>(row);
  std::array<Total, block_lanes> lanes;
  lanes.fill(start);
  int first = 0;
  for (; first + block_lanes <= count; first += block_lanes) {
#pragma GCC unroll 1
    for (int i = 0; i < block_lanes; ++i) lanes[i] = combine(lanes[i], static_cast<Total>(terms[first + i]));
  }
  for (int i = 0; first + i < count; ++i) lanes[i] = combine(lanes[i], static_cast<Total>(terms[first + i]));
  for (int half = block_lanes / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] = combine(lanes[i], lanes[i + half]);
  }
  return lanes[0];
}

template <class T>
struct Row {
  using Limits = std::numeric_limits<T>;
  static T plus(T total, T term) { return total + term; }
  static T lesser(T best, T term) { return term < best ? term : best; }
  static T greater(T best, T term) { return term > best ? term : best; }

  static double real_sum(const void* terms, int count) { return fold_lanes<f64, T, Row<f64>::plus>(terms, count, 0); }

  static i128 integer_sum(const void* terms, int count) {
    // A row of 32-bit terms adds up exactly in an f64.
    if constexpr (sizeof(T) == 4) return static_cast<i64>(real_sum(terms, count));
    i128 total = 0;
    for (int i = 0; i < count; ++i) total += static_cast<i64>(static_cast<const T*>(terms)[i]);
    return total;
  }

  static Number least(const void* terms, int count) {
    return fold_lanes<T, T, lesser>(terms, count, Limits::has_infinity ? Limits::infinity() : Limits::max());
  }
  static Number greatest(const void* terms, int count) {
    return fold_lanes<T, T, greater>(terms, count, Limits::has_infinity ? -Limits::infinity() : Limits::min());
  }

  static int find(const void* row, int count, Number& value) {
    const auto* terms = static_cast<const T*>(row);
    const auto wanted = static_cast<T>(value);
    int found = 0;
    while (found < count && terms[found] != wanted) ++found;
    if (found < count) value = terms[found];
    return found;
  }

  static void gather(T* picked, const T* values, const i32* starts, int count) {
    int i = 0;
    if constexpr (sizeof(T) == 4) {
      const hn::ScalableTag<T> d;
      const hn::RebindToSigned<decltype(d)> di;
      for (const int lanes = static_cast<int>(hn::Lanes(d)); i + lanes <= count; i += lanes) {
        hn::StoreU(hn::GatherIndex(d, values, hn::LoadU(di, starts + i)), d, picked + i);
      }
    }
    for (; i < count; ++i) picked[i] = values[starts[i]];
  }

  static void add_weighted(T* __restrict sums, const T* __restrict values, const T* __restrict weights, bool one_weight,
                           int count) {
    if (!one_weight) {
      for (int i = 0; i < count; ++i) {
        const T sum = std::fma(weights[i], values[i], sums[i]);
        sums[i] = weights[i] == 0 ? sums[i] : sum;
      }
    } else if (const T weight = *weights; weight != 0) {
      for (int i = 0; i < count; ++i) sums[i] = std::fma(weight, values[i], sums[i]);
    }
  }

  static void weigh(void* sum_row, const void* value_row, const i32* starts, const void* weight_row, bool one_weight,
                    int count) {
    auto* sums = static_cast<T*>(sum_row);
    const auto* values = static_cast<const T*>(value_row);
    const auto* weights = static_cast<const T*>(weight_row);
    if (starts == nullptr) return add_weighted(sums, values, weights, one_weight, count);
    constexpr int piece = 256;
    std::array<T, piece> picked;
    for (int first = 0; first < count; first += piece) {
      const int length = count - first < piece ? count - first : piece;
      gather(picked.data(), values, starts + first, length);
      add_weighted(sums + first, picked.data(), one_weight ? weights : weights + first, one_weight, length);
    }
  }

  static Folds folds() { return {real_sum, integer_sum, least, greatest, find}; }
};

}  // namespace

Folds folds(ir::Scalar type) {
  if (is_real(type)) return type == ir::Scalar::f32 ? Row<f32>::folds() : Row<f64>::folds();
  return type == ir::Scalar::i64 ? Row<i64>::folds() : Row<i32>::folds();
}

Weigh weigher(ir::Scalar type) { return type == ir::Scalar::f32 ? Row<f32>::weigh : Row<f64>::weigh; }

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(folds);
HWY_EXPORT(weigher);

Folds find_folds(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(folds)(type); }
Weigh find_weigh(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(weigher)(type); }

}  // namespace onepass::cpu
#endif
