// Sums and extremes of a row, and the weighted sums of a resample.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <onepass/shape.hpp>

#include "cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class D, class Term>
HWY_INLINE hn::Vec<D> load_as(D d, const Term* terms) {
  if constexpr (std::is_same_v<Term, hn::TFromD<D>>) {
    return hn::LoadU(d, terms);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Term, D>(), terms));
  }
}

/// Four vectors at a time, to hide each step's latency; `add_one` takes in their lanes and the leftover terms.
template <class D, class Term, class Add, class AddOne>
HWY_INLINE void fold_row(D d, hn::TFromD<D> start, const Term* terms, int count, Add add, AddOne add_one) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  const auto load = [&](int first) { return load_as(d, terms + first); };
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
    // In halves, which vectors can add without a carry.
    i64 low = 0;
    i64 high = 0;
    for (int i = 0; i < count; ++i) {
      const auto term = static_cast<i64>(static_cast<const T*>(terms)[i]);
      low += term & 0xffffffff;
      high += term >> 32;
    }
    return high * (i128{1} << 32) + low;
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

  static i64 sum_of_products(const void* first, const void* second, int count) {
    return dot(static_cast<const T*>(first), static_cast<const T*>(second), count);
  }

  /// In halves, which need no wider lanes than a product does.
  static i64 dot(const u16* a, const u16* b, int count) {
    u32 low = 0;
    u32 high = 0;
    for (int i = 0; i < count; ++i) {
      const u32 product = u32{a[i]} * b[i];
      low += product & 0xffff;
      high += product >> 16;
    }
    return (i64{high} << 16) + low;
  }

  template <class Small>
  static i64 dot(const Small* a, const Small* b, int count) {
    const hn::ScalableTag<i16> d;
    const hn::ScalableTag<i32> wide;
    auto sums = Zero(wide);
    auto more_sums = sums;
    int i = 0;
    for (const int lanes = static_cast<int>(Lanes(d)); i + lanes <= count; i += lanes)
      sums = ReorderWidenMulAccumulate(wide, load_as(d, a + i), load_as(d, b + i), sums, more_sums);
    return std::inner_product(a + i, a + count, b + i, GetLane(SumOfLanes(wide, Add(sums, more_sums))));
  }

  template <bool Greatest>
  static Number extreme(const void* row, int count) {
    const auto* terms = static_cast<const T*>(row);
    T best = terms[0];
    for (int i = 0; i < count; ++i) best = (Greatest ? best < terms[i] : terms[i] < best) ? terms[i] : best;
    return best;
  }

  static Folds folds() {
    return {sum<double>, sum<i128>, extreme<false>, extreme<true>, Row<T>::find, sum_of_products};
  }
};

template <class T, class Real>
void weigh_rows(void* sum_row, std::span<const void* const> rows, const void* weight_row, int count) {
  auto* sums = static_cast<Real*>(sum_row);
  const auto* weights = static_cast<const Real*>(weight_row);
  const hn::ScalableTag<Real> d;
  const std::ptrdiff_t lanes = hn::Lanes(d);
  const auto load = [&](const T* values) {
    if constexpr (std::is_integral_v<T>) {
      return ConvertTo(d, load_as(hn::RebindToSigned<decltype(d)>(), values));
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

/// Within a vector the sums double their reach in each turn. A vector moves on by whole pixels.
template <class Term, int step>
void add_in_steps(u32* sums, const u32* above, const Term* terms, i64 count) {
  const hn::CappedTag<u32, 16> d;
  const hn::RebindToSigned<decltype(d)> di;
  constexpr int lanes = static_cast<int>(hn::MaxLanes(d));
  std::array<u32, std::max(lanes, step)> carries{};
  i64 i = 0;
  if constexpr (lanes >= max_channels) {
    constexpr int advance = lanes / step * step;
    std::array<i32, lanes> last_pixel{};
    for (int lane = 0; lane < lanes; ++lane) last_pixel[lane] = advance - step + lane % step;
    const auto ends = SetTableIndices(d, last_pixel.data());
    auto carry = Zero(d);
    for (; i + lanes <= count; i += advance) {
      auto running = load_as(d, terms + i);
#pragma GCC unroll 4
      for (int reach = step; reach < advance; reach *= 2) {
        const auto earlier = Sub(Iota(di, 0), Set(di, reach));
        const auto moved = TableLookupLanes(running, IndicesFromVec(d, Max(earlier, Zero(di))));
        running = IfThenElse(RebindMask(d, Lt(earlier, Zero(di))), running, Add(running, moved));
      }
      // The next row mostly follows this one.
      __builtin_prefetch(sums + i + count);
      StoreU(Add(Add(running, carry), LoadU(d, above + i)), d, sums + i);
      carry = Add(carry, TableLookupLanes(running, ends));
    }
    StoreU(carry, d, carries.data());
  }
  for (; i < count; ++i) sums[i] = above[i] + (carries[i % step] += terms[i]);
}

template <class Term>
void add_running_sums(u32* sums, const u32* above, const void* terms, i64 count, int step) {
  constexpr std::array by_step{add_in_steps<Term, 1>, add_in_steps<Term, 2>, add_in_steps<Term, 3>,
                               add_in_steps<Term, 4>};
  by_step.at(step - 1)(sums, above, static_cast<const Term*>(terms), count);
}

AddRunningSums running_adder(bool of_bytes) { return of_bytes ? add_running_sums<u8> : add_running_sums<u32>; }

WeighRows row_weigher(Type type) {
  switch (type) {
    case Type::u8: return weigh_rows<u8, f32>;
    case Type::u16: return weigh_rows<u16, f32>;
    case Type::f32: return weigh_rows<f32, f32>;
    case Type::f64: return weigh_rows<f64, f64>;
    default: return nullptr;
  }
}

Folds folds(ir::Scalar type) {
  if (type == ir::Scalar::u16) return NarrowRow<u16>::folds();
  if (is_narrow(type)) return type == ir::Scalar::u8 ? NarrowRow<u8>::folds() : NarrowRow<i16>::folds();
  if (is_real(type)) return type == ir::Scalar::f32 ? Row<f32>::folds() : Row<f64>::folds();
  return type == ir::Scalar::i64 ? Row<i64>::folds() : Row<i32>::folds();
}

Weigh weigher(ir::Scalar type) { return type == ir::Scalar::f32 ? Row<f32>::weigh : Row<f64>::weigh; }

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(folds);
HWY_EXPORT(running_adder);
HWY_EXPORT(weigher);
HWY_EXPORT(row_weigher);

Folds find_folds(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(folds)(type); }
AddRunningSums find_add_running_sums(bool of_bytes) { return HWY_DYNAMIC_DISPATCH(running_adder)(of_bytes); }
WeighRows find_weigh_rows(Type type) { return HWY_DYNAMIC_DISPATCH(row_weigher)(type); }
Weigh find_weigh(ir::Scalar type) { return HWY_DYNAMIC_DISPATCH(weigher)(type); }

}  // namespace onepass::cpu
#endif
