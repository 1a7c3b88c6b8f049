#include "cpu/algorithms/slide_rows.hpp"

#include <algorithm>

#include "base/element.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/algorithms/slide_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {

template <class To, class From>
To changed(From value) {
  if constexpr (is_half<From>) {
    return static_cast<To>(widen(value));
  } else if constexpr (is_half<To>) {
    return narrow<To>(value);
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): an i8 is a number
  }
}

template <class From, class To, class Change>
void each(const void* from, void* to, i64 count, Change change) {
  for (i64 k = 0; k < count; ++k) static_cast<To*>(to)[k] = change(static_cast<const From*>(from)[k]);
}

template <class From, class To>
void load(const void* elements, void* totals, i64 count) {
  each<From, To>(elements, totals, count, [](From value) { return changed<To>(value); });
}

template <class Total, class Result>
void keep_total(const void* totals, void* results, i64 count, int /*area*/) {
  load<Total, Result>(totals, results, count);
}

/// Exact while the totals and the nearest ties stay apart in `Real`. Adding `rounder` rounds half to even.
template <class Real, class Result>
void divide_as(const void* totals, void* results, i64 count, int area) {
  constexpr Real rounder = sizeof(Real) == 4 ? 0x3p22 : 0x3p51;
  each<i32, Result>(totals, results, count, [divisor = static_cast<Real>(area)](i32 total) {
    return static_cast<Result>(static_cast<i32>(static_cast<Real>(total) / divisor + rounder - rounder));
  });
}

template <class Total, class Result>
void take_mean(const void* totals, void* results, i64 count, int area) {
  if constexpr (std::is_same_v<Total, i32>) {
    const bool fits_f32 = i64{area} << 8 * sizeof(Result) <= 1 << 23;
    (fits_f32 ? divide_as<f32, Result> : divide_as<f64, Result>)(totals, results, count, area);
  } else if constexpr (std::is_integral_v<Total>) {
    each<Total, Result>(totals, results, count, [=](Total total) { return rounded_quotient(total, area); });
  } else {
    each<Total, Result>(totals, results, count,
                        [=](Total total) { return changed<Result>(total / static_cast<Total>(area)); });
  }
}

/// As the IR's min and max: NaN is skipped, and -0 < +0. It has no branch, so that it vectorises.
template <bool greatest, class Total>
Total better(Total a, Total b) {
  if constexpr (std::is_integral_v<Total>) {
    return greatest ? std::max(a, b) : std::min(a, b);
  } else {
    using Bits = std::conditional_t<sizeof(Total) == 4, i32, i64>;
    const auto first = std::bit_cast<Bits>(a);
    const auto second = std::bit_cast<Bits>(b);
    const Bits takes_second =
        -static_cast<Bits>((greatest ? a < b : b < a) | (a != a));  // NOLINT(misc-redundant-expression): NaN
    const Bits tie = -static_cast<Bits>(a == b);
    const Bits chosen = (first & ~takes_second) | (second & takes_second);
    return std::bit_cast<Total>(greatest ? chosen & (second | ~tie) : chosen | (second & tie));
  }
}

template <Slide slide, class Total>
void combine(const void* first, const void* second, void* out, i64 count) {
  const auto* a = static_cast<const Total*>(first);
  const auto* b = static_cast<const Total*>(second);
  auto* result = static_cast<Total*>(out);
  for (i64 k = 0; k < count; ++k) result[k] = adds(slide) ? a[k] + b[k] : better<slide == Slide::greatest>(a[k], b[k]);
}

template <class Total>
void multiply(void* totals, i64 count, int times) {
  each<Total, Total>(totals, totals, count, [=](Total total) { return total * static_cast<Total>(times); });
}

template <class T, class Total>
SlideRows sum_rows(Slide slide, Type result) {
  return {std::is_same_v<T, Total> ? nullptr : load<T, Total>, combine<Slide::sum, Total>, multiply<Total>,
          slide == Slide::mean  ? take_mean<Total, T>
          : result == Type::f32 ? keep_total<Total, f32>
          : result == Type::f64 ? keep_total<Total, f64>
                                : keep_total<Total, Total>};
}

}  // namespace

SlideRows slide_rows(Slide slide, Type element, Type total, Type result) {
  return visit_type(element, [&]<class T>(T) -> SlideRows {
    using Own = std::conditional_t<is_half<T>, f32, T>;
    if (!adds(slide)) {
      return {is_half<T> ? load<T, Own> : nullptr,
              slide == Slide::greatest ? combine<Slide::greatest, Own> : combine<Slide::least, Own>,
              [](void*, i64, int) {}, keep_total<Own, T>};
    }
    if constexpr (std::is_integral_v<T> && sizeof(T) <= 2) {
      if (total == Type::i32) return sum_rows<T, i32>(slide, result);
    }
    return sum_rows<T, std::conditional_t<std::is_integral_v<T>, i64, Own>>(slide, result);
  });
}

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(slide_rows);

SlideRows find_slide_rows(Slide slide, Type element, Type total, Type result) {
  return HWY_DYNAMIC_DISPATCH(slide_rows)(slide, element, total, result);
}

}  // namespace onepass::cpu
#endif
