// Between stored pixels and rows of values.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <onepass/shape.hpp>

#include "base/element.hpp"
#include "cpu/permutes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/row_memory.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace onepass::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr bool is_small = std::is_integral_v<T> && sizeof(T) <= 2;

/// Highway's own conversion to f16 truncates.
constexpr bool converts_f16 = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2;

/// The last elements take the same instruction, so that a NaN's bits do not depend on its place.
template <class From, class To, class D = hn::ScalableTag<f32>>
void convert_f16(const From* source, To* destination, int count) {
  const hn::Rebind<hwy::float16_t, D> half;
  const int lanes = static_cast<int>(hn::Lanes(D()));
  int i = 0;
  for (; i + lanes <= count; i += lanes) {
    if constexpr (is_half<From>) {
      StoreU(PromoteTo(D(), LoadU(half, reinterpret_cast<const hwy::float16_t*>(source + i))), D(), destination + i);
    } else {
      StoreU(DemoteTo(half, LoadU(D(), source + i)), half, reinterpret_cast<hwy::float16_t*>(destination + i));
    }
  }
  if (i < count) convert_f16<From, To, hn::CappedTag<f32, 1>>(source + i, destination + i, count - i);
}

template <class From, class To>
void convert(const void* from, void* to, int count) {
  if constexpr (std::is_same_v<From, To>) return void(std::memcpy(to, from, count * sizeof(To)));
  const auto* __restrict source = static_cast<const From*>(from);
  auto* __restrict destination = static_cast<To*>(to);
  if constexpr (converts_f16 && (std::is_same_v<From, f16> || std::is_same_v<To, f16>)&&(std::is_same_v<From, f32> ||
                                                                                         std::is_same_v<To, f32>)) {
    return convert_f16(source, destination, count);
  }
  int i = 0;
  // Left to itself, the compiler widens and narrows in several steps.
  const hn::ScalableTag<i32> d;
  const hn::Rebind<f32, decltype(d)> df;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int vectorised = is_small<From> != is_small<To> ? count - count % lanes : 0;
#pragma GCC unroll 4
  for (; i < vectorised; i += lanes) {
    if constexpr (is_small<From>) {
      const auto wide = hn::PromoteTo(d, hn::LoadU(hn::Rebind<From, decltype(d)>(), source + i));
      if constexpr (std::is_same_v<To, f32>) hn::StoreU(hn::ConvertTo(df, wide), df, destination + i);
      if constexpr (std::is_same_v<To, i32>) hn::StoreU(wide, d, destination + i);
    } else if constexpr (is_small<To>) {
      const hn::Rebind<To, decltype(d)> narrow;
      if constexpr (std::is_same_v<From, f32>) {
        // Highway 1.0's demotion to bytes saturates only below 2^15.
        const auto given = hn::LoadU(df, source + i);
        const auto real = IfThenElseZero(Eq(given, given), Min(given, Set(df, std::numeric_limits<To>::max())));
        hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(real)), narrow, destination + i);
      }
      if constexpr (std::is_same_v<From, i32>)
        hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(d, source + i)), narrow, destination + i);
    }
  }
  for (; i < count; ++i) {
    if constexpr (is_half<From>) {
      destination[i] = widen(source[i]);
    } else if constexpr (is_half<To>) {
      destination[i] = narrow<To>(source[i]);
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      // Adding 1.5 * 2^23 rounds, and leaves the integer in the low bits.
      using Limits = std::numeric_limits<To>;
      const f32 real = std::isnan(source[i]) ? 0 : source[i];
      destination[i] =
          static_cast<To>(std::bit_cast<u32>(std::clamp<f32>(real, Limits::min(), Limits::max()) + 0x1.8p23F));
    } else {
      destination[i] = static_cast<To>(source[i]);  // NOLINT(bugprone-signed-char-misuse): i8 is a number
    }
  }
}

/// What a load of T gives.
template <class T>
using Loaded =
    std::conditional_t<std::is_integral_v<T>, std::conditional_t<sizeof(T) < 4 || std::is_same_v<T, i32>, i32, i64>,
                       std::conditional_t<sizeof(T) == 8, f64, f32>>;
template <class T>
using Carried = std::conditional_t<sizeof(T) <= 2, f32, Loaded<T>>;

template <class T, int Channels>
void split(const void* pixels, void* const* planes, int count) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  const auto* source = static_cast<const T*>(pixels);
  std::array<T*, Channels> plane{};
  for (int c = 0; c < Channels; ++c) plane[c] = static_cast<T*>(planes[c]);
  std::ptrdiff_t i = 0;
  for (; Channels <= 4 && i + lanes <= count; i += lanes) {
    hn::Vec<decltype(d)> v0, v1, v2, v3;
    if constexpr (Channels == 2) hn::LoadInterleaved2(d, source + i * 2, v0, v1);
    if constexpr (Channels == 3) hn::LoadInterleaved3(d, source + i * 3, v0, v1, v2);
    if constexpr (Channels == 4) hn::LoadInterleaved4(d, source + i * 4, v0, v1, v2, v3);
    hn::StoreU(v0, d, plane[0] + i);
    hn::StoreU(v1, d, plane[1] + i);
    if constexpr (Channels > 2) hn::StoreU(v2, d, plane[2] + i);
    if constexpr (Channels > 3) hn::StoreU(v3, d, plane[3] + i);
  }
  for (; i < count; ++i) {
    for (int c = 0; c < Channels; ++c) plane[c][i] = source[i * Channels + c];
  }
}

template <class T, int Channels>
void join(void* const* planes, void* pixels, int count) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  auto* destination = static_cast<T*>(pixels);
  std::array<const T*, max_parts> plane{};
  for (int c = 0; c < max_parts; ++c) plane[c] = static_cast<const T*>(planes[c % Channels]);
  std::ptrdiff_t i = 0;
  for (; Channels <= 4 && i + lanes <= count; i += lanes) {
    const auto v0 = hn::LoadU(d, plane[0] + i);
    const auto v1 = hn::LoadU(d, plane[1] + i);
    if constexpr (Channels == 2) hn::StoreInterleaved2(v0, v1, d, destination + i * 2);
    if constexpr (Channels == 3) hn::StoreInterleaved3(v0, v1, hn::LoadU(d, plane[2] + i), d, destination + i * 3);
    if constexpr (Channels == 4) {
      hn::StoreInterleaved4(v0, v1, hn::LoadU(d, plane[2] + i), hn::LoadU(d, plane[3] + i), d, destination + i * 4);
    }
  }
  for (; i < count; ++i) {
    for (int c = 0; c < Channels; ++c) destination[i * Channels + c] = plane[c][i];
  }
}

template <class T>
constexpr std::array<Split, 7> splits{split<T, 2>, split<T, 3>, split<T, 4>, nullptr,
                                      split<T, 6>, nullptr,     split<T, 8>};
template <class T>
constexpr std::array<Join, 7> joins{join<T, 2>, join<T, 3>, join<T, 4>, nullptr, join<T, 6>, nullptr, join<T, 8>};

template <class D>
HWY_INLINE void gather_vector(D d, i32* words, const std::byte* image, const i32* x, const i32* y, WordLayout layout) {
  const auto offsets = Add(Mul(LoadU(d, y), Set(d, layout.row)), Mul(LoadU(d, x), Set(d, layout.pixel)));
  const auto inside = Min(offsets, Set(d, layout.last));
  const auto gathered = GatherOffset(d, reinterpret_cast<const i32*>(image), inside);
  StoreU(Shr(gathered, hn::ShiftLeft<3>(Sub(offsets, inside))), d, words);
}

void gather_words(void* words, const std::byte* image, const i32* x, const i32* y, WordLayout layout, int count) {
  const hn::ScalableTag<i32> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  int i = 0;
  for (; i + lanes <= count; i += lanes) gather_vector(d, static_cast<i32*>(words) + i, image, x + i, y + i, layout);
  for (; i < count; ++i)
    gather_vector(hn::CappedTag<i32, 1>(), static_cast<i32*>(words) + i, image, x + i, y + i, layout);
}

template <i64 Bytes>
void gather_groups(void* run, const std::byte* image, const i32* x, const i32* y, WordLayout layout, int count) {
  const hn::CappedTag<i32, group_lanes> d;
  const auto pixel = [&](i64 lane) { return image + i64{y[lane]} * layout.row + x[lane] * Bytes; };
  const auto copy = [&](i64 lane, i64 lanes) {
    std::memcpy(static_cast<std::byte*>(run) + lane * Bytes, pixel(lane), lanes * Bytes);
  };
  // The lines after these come next.
  const i64 lead = (i64{y[count - 1]} - y[0] + 1) * layout.row;
  constexpr int lanes = hn::MaxLanes(d);
  int i = 0;
  for (; i + lanes <= count; i += lanes) {
    if (AllTrue(d, And(Eq(LoadU(d, x + i), Add(Iota(d, 0), Set(d, x[i]))), Eq(LoadU(d, y + i), Set(d, y[i]))))) {
      __builtin_prefetch(pixel(i) + lead);
      copy(i, lanes);
    } else {
      for (int lane = i; lane < i + lanes; ++lane) copy(lane, 1);
    }
  }
  for (; i < count; ++i) copy(i, 1);
}

void repeat(i32* block, i32 value) {
  const hn::CappedTag<i32, block_lanes> d;
  for (std::size_t i = 0; i < block_lanes; i += Lanes(d)) StoreU(Set(d, value), d, block + i);
}

Spread survey(const i32* columns, int count) {
  const i32 offset = columns[count / 2] - count / 2;
  i32 lowest = columns[0];
  i32 highest = lowest;
  int misfits = 0;
  for (int i = 0; i < count; ++i) {
    const i32 column = columns[i];
    lowest = column < lowest ? column : lowest;
    highest = column > highest ? column : highest;
    misfits += column - i != offset ? 1 : 0;
  }
  if (2 * misfits >= count) return {lowest, highest};
  int first = 0;
  while (columns[first] - first != offset) ++first;
  int last = count;
  while (columns[last - 1] - (last - 1) != offset) --last;
  return last - first == count - misfits ? Spread{lowest, highest, first, last} : Spread{lowest, highest};
}

}  // namespace

Repeat repeater() { return repeat; }
Survey surveyor() { return survey; }
GatherWords word_gatherer() { return gather_words; }

GatherWords group_gatherer(int pixel_bytes) {
  switch (pixel_bytes) {
    case 1: return gather_groups<1>;
    case 2: return gather_groups<2>;
    case 4: return gather_groups<4>;
    case 8: return gather_groups<8>;
    default: return nullptr;
  }
}

Convert decoder(Type from, ir::Scalar to) {
  if (to == ir::Scalar::u8) return from == Type::u8 ? convert<u8, u8> : convert<i16, u8>;
  if (is_narrow(to))
    return from == Type::u8 ? convert<u8, i16> : from == Type::i8 ? convert<i8, i16> : convert<i16, i16>;
  return visit_type(
      from, [&]<class T>(T) -> Convert { return is_real(to) ? convert<T, Carried<T>> : convert<T, Loaded<T>>; });
}

Convert encoder(ir::Scalar from, Type to) {
  if (is_narrow(from))
    return to == Type::i8 ? convert<i16, i8> : from == ir::Scalar::u8 ? convert<u8, u8> : convert<i16, i16>;
  return visit_type(
      to, [&]<class T>(T) -> Convert { return is_real(from) ? convert<Carried<T>, T> : convert<Loaded<T>, T>; });
}

Split splitter(int element_bytes, int channels) {
  const std::array by_size{splits<u8>, splits<u16>, splits<u32>, splits<std::uint64_t>};
  return by_size.at(std::countr_zero(static_cast<unsigned>(element_bytes))).at(channels - 2);
}

Join joiner(int element_bytes, int channels) {
  const std::array by_size{joins<u8>, joins<u16>, joins<u32>, joins<std::uint64_t>};
  return by_size.at(std::countr_zero(static_cast<unsigned>(element_bytes))).at(channels - 2);
}

}  // namespace onepass::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onepass::cpu {

HWY_EXPORT(decoder);
HWY_EXPORT(encoder);
HWY_EXPORT(splitter);
HWY_EXPORT(joiner);
HWY_EXPORT(repeater);
HWY_EXPORT(surveyor);
HWY_EXPORT(word_gatherer);
HWY_EXPORT(group_gatherer);

Convert find_decode(Type from, ir::Scalar to) { return HWY_DYNAMIC_DISPATCH(decoder)(from, to); }
Convert find_encode(ir::Scalar from, Type to) { return HWY_DYNAMIC_DISPATCH(encoder)(from, to); }
Repeat find_repeat() { return HWY_DYNAMIC_DISPATCH(repeater)(); }
Survey find_survey() { return HWY_DYNAMIC_DISPATCH(surveyor)(); }
GatherWords find_gather_words() { return HWY_DYNAMIC_DISPATCH(word_gatherer)(); }
GatherWords find_gather_groups(int pixel_bytes) { return HWY_DYNAMIC_DISPATCH(group_gatherer)(pixel_bytes); }

Split find_split(int element_bytes, int channels) {
  const Permutes* wide = channels <= 4 ? permutes() : nullptr;
  return (wide != nullptr ? wide->find_split : HWY_DYNAMIC_DISPATCH(splitter))(element_bytes, channels);
}

Join find_join(int element_bytes, int channels) {
  const Permutes* wide = channels <= 4 ? permutes() : nullptr;
  return (wide != nullptr ? wide->find_join : HWY_DYNAMIC_DISPATCH(joiner))(element_bytes, channels);
}

}  // namespace onepass::cpu
#endif
