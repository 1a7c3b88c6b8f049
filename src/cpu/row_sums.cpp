// Sums and extremes of a row, and the weighted sums of a resample.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Four vectors at a time, to hide each step's latency; `add_one` takes in their lanes and the leftover terms.
template <class D, class Term, class Add, class AddOne>
HWY_INLINE void fold_row(D d, hn::TFromD<D> start, const Term* terms, int count, Add add, AddOne add_one) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto load = [&](int first) {
    if constexpr (std::is_same_v<Term, hn::TFromD<D>>) {
      return hn::LoadU(d, terms + first);
    } else {
      return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Term, D>(), terms + first));
    }
  };
  auto v0 = hn::Set(d, start), v1 = v0, v2 = v0, v3 = v0;
  int first = 0;
  for (; first + 4 * lanes <= count; first += 4 * lanes) {
    v0 = add(v0, load(first));
    v1 = add(v1, load(first + lanes));
    v2 = add(v2, load(first + 2 * lanes));
    v3 = add(v3, load(first + 3 * lanes));
  }
  std::array<hn::TFromD<D>, hn::MaxLanes(D())> partial;
  for (const auto half : {add(v0, v1), add(v2, v3)}) {
    hn::StoreU(half, d, partial.data());
    for (int lane = 0; lane < lanes; ++lane) add_one(partial[lane]);
  }
  for (; first < count; ++first) add_one(terms[first]);
}

template <class T>
struct Row {
  using Limits = std::numeric_limits<T>;

  template <class Lane, class Total>
  static Total sum(const void* terms, int count) {
    Total total = 0;
    fold_row(
        hn::ScalableTag<Lane>(), 0, static_cast<const T*>(terms), count, [](auto a, auto b) { return hn::Add(a, b); },
        [&](auto term) { total += static_cast<Total>(term); });
    return total;
  }

  static double real_sum(const void* terms, int count) {
    return sum<std::conditional_t<std::is_same_v<T, i64>, i64, f64>, f64>(terms, count);
  }

  static i128 integer_sum(const void* terms, int count) {
    // Terms that travel in f32 have at most 16 bits, so that an i32 holds a strip's sum.
    if constexpr (std::is_same_v<T, f32>) {
      i32 total = 0;
      for (int i = 0; i < count; ++i) total += static_cast<i32>(static_cast<const T*>(terms)[i]);
      return total;
    }
    if constexpr (sizeof(T) == 4) return sum<f64, i64>(terms, count);
    i128 total = 0;
    for (int i = 0; i < count; ++i) total += static_cast<i64>(static_cast<const T*>(terms)[i]);
    return total;
  }

  template <bool Greatest>
  static Number extreme(const void* terms, int count) {
    const T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
    T best = !Greatest ? top : Limits::has_infinity ? -top : Limits::min();
    // A comparison, since the vector minimum's treatment of NaN differs between processors.
    fold_row(
        hn::ScalableTag<T>(), best, static_cast<const T*>(terms), count,
        [](auto kept, auto term) {
          return hn::IfThenElse(Greatest ? hn::Lt(kept, term) : hn::Lt(term, kept), term, kept);
        },
        [&](T term) { best = (Greatest ? best < term : term < best) ? term : best; });
    return best;
  }

  static int find(const void* row, int count, Number& value) {
    const auto* terms = static_cast<const T*>(row);
    const auto wanted = static_cast<T>(value);
    const hn::ScalableTag<T> d;
    const int lanes = static_cast<int>(hn::Lanes(d));
    int found = 0;
    while (found + lanes <= count && AllFalse(d, Eq(LoadU(d, terms + found), Set(d, wanted)))) found += lanes;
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

  static Folds folds() { return {real_sum, integer_sum, extreme<false>, extreme<true>, find}; }
};

}  // namespace

/// Plain loops, which the compiler vectorises. No strip is long enough to overflow an i32.
template <class T>
struct NarrowRow {
  template <class Total>
  static Total sum(const void* terms, int count) {
    const auto* row = static_cast<const T*>(terms);
    int i = 0;
    i32 total = 0;
    if constexpr (std::is_same_v<T, u8> && HWY_TARGET != HWY_SCALAR) {
      const hn::ScalableTag<T> d;
      auto sums = SumsOf8(Zero(d));
      for (const int lanes = static_cast<int>(Lanes(d)); i + lanes <= count; i += lanes)
        sums = Add(sums, SumsOf8(LoadU(d, row + i)));
      total = static_cast<i32>(GetLane(SumOfLanes(hn::DFromV<decltype(sums)>(), sums)));
    }
    return std::accumulate(row + i, row + count, total);
  }

  static i128 sum_of_squares(const void* terms, int count) {
    return std::accumulate(static_cast<const T*>(terms), static_cast<const T*>(terms) + count, i32{0},
                           [](i32 total, i16 term) { return total + term * term; });
  }

  template <bool Greatest>
  static Number extreme(const void* row, int count) {
    const auto* terms = static_cast<const T*>(row);
    T best = terms[0];
    for (int i = 0; i < count; ++i) best = (Greatest ? best < terms[i] : terms[i] < best) ? terms[i] : best;
    return best;
  }

  static Folds folds() { return {sum<double>, sum<i128>, extreme<false>, extreme<true>, Row<T>::find}; }
};

template <class T, class Real>
void weigh_rows(void* sum_row, std::span<const void* const> rows, const void* weight_row, int count) {
  auto* sums = static_cast<Real*>(sum_row);
  const auto* weights = static_cast<const Real*>(weight_row);
  const hn::ScalableTag<Real> d;
  const std::ptrdiff_t lanes = hn::Lanes(d);
  const auto load = [&](const T* values) {
    if constexpr (std::is_same_v<T, u8>) {
      return ConvertTo(d, PromoteTo(hn::RebindToSigned<decltype(d)>(), LoadU(hn::Rebind<u8, decltype(d)>(), values)));
    } else {
      return LoadU(d, values);
    }
  };
  std::ptrdiff_t i = 0;
  // Without a fused multiply-add, Highway would round twice.
  for (; HWY_NATIVE_FMA && i + 4 * lanes <= count; i += 4 * lanes) {
    auto v0 = hn::Zero(d), v1 = v0, v2 = v0, v3 = v0;
    for (std::size_t tap = 0; tap < rows.size(); ++tap) {
      const auto weight = hn::Set(d, weights[tap]);
      const auto add = [&](auto total, int part) {
        return hn::MulAdd(weight, load(static_cast<const T*>(rows[tap]) + i + part * lanes), total);
      };
      v0 = add(v0, 0);
      v1 = add(v1, 1);
      v2 = add(v2, 2);
      v3 = add(v3, 3);
    }
    hn::StoreU(v0, d, sums + i);
    hn::StoreU(v1, d, sums + i + lanes);
    hn::StoreU(v2, d, sums + i + 2 * lanes);
    hn::StoreU(v3, d, sums + i + 3 * lanes);
  }
  std::fill(sums + i, sums + count, 0);
  for (std::size_t tap = 0; tap < rows.size(); ++tap) {
    const Real weight = weights[tap];
    const auto* row = static_cast<const T*>(rows[tap]);
    for (std::ptrdiff_t k = i; k < count; ++k) sums[k] = std::fma(weight, static_cast<Real>(row[k]), sums[k]);
  }
}

WeighRows row_weigher(ir::Scalar type) {
  return type == ir::Scalar::u8    ? weigh_rows<u8, f32>
         : type == ir::Scalar::f32 ? weigh_rows<f32, f32>
                                   : weigh_rows<f64, f64>;
}

Folds folds(ir::Scalar type) {
  if (is_narrow(type)) return type == ir::Scalar::u8 ? NarrowRow<u8>::folds() : NarrowRow<i16>::folds();
  if (is_real(type)) return type == ir::Scalar::f32 ? Row<f32>::folds() : Row<f64>::folds();
  return type == ir::Scalar::i64 ? Row<i64>::folds() : Row<i32>::folds();
}

Folds square_folds(ir::Scalar type) {
  Folds squares{};
  squares.integer_sum = type == ir::Scalar::u8 ? NarrowRow<u8>::sum_of_squares : NarrowRow<i16>::sum_of_squares;
  return squares;
}

Weigh weigher(ir::Scalar type) { return type == ir::Scalar::f32 ? Row<f32>::weigh : Row<f64>::weigh; }

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(folds);
HWY_EXPORT(square_folds);
HWY_EXPORT(weigher);
HWY_EXPORT(row_weigher);

Folds find_folds(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(folds)(type); }
Folds find_square_folds(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(square_folds)(type); }
WeighRows find_weigh_rows(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(row_weigher)(type); }
Weigh find_weigh(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(weigher)(type); }

}  // namespace onepass::cpu
#endif
