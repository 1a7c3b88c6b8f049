#include "cpu/permutes.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <bit>

#if HWY_ARCH_X86_64
#include <immintrin.h>
#endif

namespace onepass::cpu {
namespace {

constexpr int vector_bytes = 64;

/// A bit for each of a vector's first `count` bytes.
std::uint64_t first_bytes(i64 count) {
  return count >= vector_bytes ? ~std::uint64_t{0} : (std::uint64_t{1} << std::max<i64>(count, 0)) - 1;
}

}  // namespace

std::vector<Pick> plan_picks(std::span<const i32> columns, i64 width, int pixel_bytes, int element_bytes,
                             int followers) {
  constexpr i64 worthwhile_lanes = 3;
  const i64 last_window = width * pixel_bytes - Pick::window_bytes;
  const i64 reach = Pick::window_bytes / pixel_bytes - followers;
  std::vector<Pick> picks;
  for (i64 first = 0, end = 0; last_window >= 0 && first < std::ssize(columns); first = end) {
    i32 low = columns[first];
    i32 high = low;
    const i64 limit = std::min(std::ssize(columns), first + vector_bytes / element_bytes);
    for (; end < limit && std::max(high, columns[end]) - std::min(low, columns[end]) < reach; ++end) {
      low = std::min(low, columns[end]);
      high = std::max(high, columns[end]);
    }
    Pick& pick = picks.emplace_back(Pick{{},
                                         std::min(i64{low} * pixel_bytes, last_window),
                                         first * element_bytes,
                                         first_bytes((end - first) * element_bytes)});
    for (int part = 0; part < element_bytes; ++part) {
      const i64 offset = part - pick.window;
      for (i64 lane = first; lane < end; ++lane)
        pick.places[(lane - first) * element_bytes + part] = i64{columns[lane]} * pixel_bytes + offset;
    }
  }
  return std::ssize(picks) * worthwhile_lanes <= std::ssize(columns) ? picks : std::vector<Pick>();
}

#if HWY_ARCH_X86_64
#define ONEPASS_VBMI [[gnu::target("avx512bw,avx512vbmi")]]
namespace {

/// The bytes at `places` within two to four vectors.
template <int Count>
ONEPASS_VBMI __m512i permuted(const __m512i (&vectors)[Count], __m512i places) {
  const __m512i low = _mm512_permutex2var_epi8(vectors[0], places, vectors[1]);
  const __mmask64 is_high = _mm512_movepi8_mask(places);
  if constexpr (Count == 3) return _mm512_mask_permutexvar_epi8(low, is_high, places, vectors[2]);
  if constexpr (Count == 4)
    return _mm512_mask_blend_epi8(is_high, low, _mm512_permutex2var_epi8(vectors[2], places, vectors[3]));
  return low;
}

/// Where each byte of a vector's worth of pixels comes from, when they are split or joined.
template <int Bytes, int Channels, bool Splits>
constexpr ByteTable sources = [] {
  ByteTable table{};
  for (int planar = 0; planar < Channels * vector_bytes; ++planar) {
    const int packed = (planar % vector_bytes / Bytes * Channels + planar / vector_bytes) * Bytes + planar % Bytes;
    table.at(Splits ? planar : packed) = Splits ? packed : planar;
  }
  return table;
}();

template <int Bytes, int Channels, bool Splits>
ONEPASS_VBMI void regroup(u8* pixels, void* const* planes, int count) {
  std::array<u8*, Channels> plane{};
  for (int c = 0; c < Channels; ++c) plane[c] = static_cast<u8*>(planes[c]);
  const i64 bytes = i64{count} * Bytes;
  // A long strip is part of a large result, which would only push the planes out of the cache.
  const bool bypasses_cache =
      !Splits && count == long_strip_lanes && reinterpret_cast<std::uintptr_t>(pixels) % vector_bytes == 0;
  const auto move = [&](i64 done, auto is_whole) __attribute__((target("avx512bw,avx512vbmi"))) {
    // Vector `k` of the pixels or of the planes, and which of its bytes exist.
    const auto vector = [&](bool packed, i64 k) {
      const i64 rest = packed ? (bytes - done) * Channels - k * vector_bytes : bytes - done;
      return std::pair(packed ? pixels + done * Channels + k * vector_bytes : plane[k] + done,
                       first_bytes(is_whole ? vector_bytes : rest));
    };
    __m512i vectors[Channels];
    for (int k = 0; k < Channels; ++k) {
      const auto [from, mask] = vector(Splits, k);
      vectors[k] = is_whole ? _mm512_loadu_si512(from) : _mm512_maskz_loadu_epi8(mask, from);
    }
    for (i64 k = 0; k < Channels; ++k) {
      const auto [to, mask] = vector(!Splits, k);
      const __m512i moved = permuted(vectors, _mm512_loadu_si512(&sources<Bytes, Channels, Splits>[k * vector_bytes]));
      if (is_whole && bypasses_cache) {
        _mm512_stream_si512(reinterpret_cast<__m512i*>(to), moved);
      } else {
        is_whole ? _mm512_storeu_si512(to, moved) : _mm512_mask_storeu_epi8(to, mask, moved);
      }
    }
  };
  i64 done = 0;
  for (; done + vector_bytes <= bytes; done += vector_bytes) move(done, std::true_type());
  if (done < bytes) move(done, std::false_type());
  if (bypasses_cache) _mm_sfence();
}

template <int Bytes, int Channels>
void split(const void* pixels, void* const* planes, int count) {
  regroup<Bytes, Channels, true>(static_cast<u8*>(const_cast<void*>(pixels)), planes, count);
}

template <int Bytes, int Channels>
void join(void* const* planes, void* pixels, int count) {
  regroup<Bytes, Channels, false>(static_cast<u8*>(pixels), planes, count);
}

template <int Bytes>
constexpr std::array<std::pair<Split, Join>, 3> regroupers{
    {{split<Bytes, 2>, join<Bytes, 2>}, {split<Bytes, 3>, join<Bytes, 3>}, {split<Bytes, 4>, join<Bytes, 4>}}};

std::pair<Split, Join> find_regroupers(int element_bytes, int channels) {
  constexpr std::array by_size{regroupers<1>, regroupers<2>, regroupers<4>, regroupers<8>};
  return by_size.at(std::countr_zero(static_cast<unsigned>(element_bytes))).at(channels - 2);
}

ONEPASS_VBMI void look_up(const ByteTable& table, const u8* indices, u8* entries, int count) {
  __m512i quarters[4];
  for (std::size_t k = 0; k < 4; ++k) quarters[k] = _mm512_loadu_si512(&table[k * vector_bytes]);
  for (int i = 0; i < count; i += vector_bytes) {
    const __mmask64 mask = first_bytes(count - i);
    _mm512_mask_storeu_epi8(entries + i, mask, permuted(quarters, _mm512_maskz_loadu_epi8(mask, indices + i)));
  }
}

template <int Channels>
ONEPASS_VBMI void pick_channels(std::span<const Pick> picks, const std::byte* row, void* const* planes,
                                int element_bytes) {
  std::array<u8*, Channels> plane{};
  for (int c = 0; c < Channels; ++c) plane[c] = static_cast<u8*>(planes[c]);
  for (const Pick& each : picks) {
    const __m512i window[2]{_mm512_loadu_si512(row + each.window),
                            _mm512_loadu_si512(row + each.window + vector_bytes)};
    __m512i places = _mm512_load_si512(each.places.data());
    const i64 first = each.first;
    const __mmask64 mask = each.mask;
    for (int c = 0; c < Channels; ++c) {
      _mm512_mask_storeu_epi8(plane[c] + first, mask, permuted(window, places));
      places = _mm512_add_epi8(places, _mm512_set1_epi8(static_cast<char>(element_bytes)));
    }
  }
}

void pick(std::span<const Pick> picks, const std::byte* row, std::span<void* const> planes, int element_bytes) {
  constexpr std::array by_channels{pick_channels<1>, pick_channels<2>, pick_channels<3>, pick_channels<4>};
  by_channels.at(planes.size() - 1)(picks, row, planes.data(), element_bytes);
}

ONEPASS_VBMI void gather_near(void* words, const std::byte* image, const i32* columns, const i32* rows_of_lanes,
                              WordLayout layout, int count, GatherWords anywhere) {
  constexpr int lanes = vector_bytes / sizeof(i32);
  constexpr int max_rows = 6;
  constexpr int run_lead = 512;
  const __m512i run = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  // It never shrinks, since a count that varies would be mispredicted.
  int rows = 1;
  int done = 0;
  const auto fall_back = [&](int end) {
    if (end != done)
      anywhere(static_cast<i32*>(words) + done, image, columns + done, rows_of_lanes + done, layout, end - done);
  };
  for (int i = 0; i + lanes <= count; i += lanes) {
    const i32* x = columns + i;
    const i32* y = rows_of_lanes + i;
    if (layout.pixel == sizeof(i32) && y[0] == y[lanes - 1] &&
        _mm512_cmpneq_epi32_mask(_mm512_loadu_si512(x), _mm512_add_epi32(run, _mm512_set1_epi32(*x))) == 0 &&
        _mm512_cmpneq_epi32_mask(_mm512_loadu_si512(y), _mm512_set1_epi32(*y)) == 0) {
      const std::byte* first = image + i64{*y} * layout.row + i64{*x} * layout.pixel;
      fall_back(i);
      _mm512_storeu_si512(static_cast<i32*>(words) + i, _mm512_loadu_si512(first));
      // A run mostly goes on in a later call.
      __builtin_prefetch(first + run_lead);
      done = i + lanes;
      continue;
    }
    const i32 left = std::min(x[0], x[lanes - 1]);
    const i32 top = std::min(y[0], y[lanes - 1]);
    const i32 own_rows = std::max(y[0], y[lanes - 1]) - top + 1;
    if (own_rows > max_rows) continue;
    rows = std::max(rows, own_rows);
    const i64 start = i64{top} * layout.row + i64{left} * layout.pixel;
    const __m512i across = _mm512_mullo_epi32(_mm512_sub_epi32(_mm512_loadu_si512(x), _mm512_set1_epi32(left)),
                                              _mm512_set1_epi32(layout.pixel));
    const __m512i down = _mm512_sub_epi32(_mm512_loadu_si512(y), _mm512_set1_epi32(top));
    const __mmask16 outside = _mm512_cmpgt_epu32_mask(across, _mm512_set1_epi32(Pick::window_bytes - 4)) |
                              _mm512_cmpge_epu32_mask(down, _mm512_set1_epi32(rows));
    if (outside != 0 || start + i64{rows - 1} * layout.row + Pick::window_bytes - 4 > layout.last) continue;
    fall_back(i);
    const __m512i places =
        _mm512_add_epi32(_mm512_mullo_epi32(across, _mm512_set1_epi32(0x01010101)), _mm512_set1_epi32(0x03020100));
    __m512i picked = _mm512_setzero_si512();
    for (int row = 0; row < rows; ++row) {
      const std::byte* first = image + start + i64{row} * layout.row;
      const __m512i window[2]{_mm512_loadu_si512(first), _mm512_loadu_si512(first + vector_bytes)};
      picked = _mm512_mask_mov_epi32(picked, _mm512_cmpeq_epi32_mask(down, _mm512_set1_epi32(row)),
                                     permuted(window, places));
    }
    _mm512_storeu_si512(static_cast<i32*>(words) + i, picked);
    done = i + lanes;
  }
  fall_back(count);
}

template <int Channels, int Group>
ONEPASS_VBMI void weigh_channels(std::span<const Pick> picks, const std::byte* values, i64 row_step,
                                 const TapWeights& weights, void* const* sums) {
  const auto [first_weight, weight_step, taps, one_weight] = weights;
  std::array<std::byte*, Channels> out{};
  for (int c = 0; c < Channels; ++c) out[c] = static_cast<std::byte*>(sums[c]);
  for (const Pick& each : picks) {
    const __mmask16 mask = _mm512_test_epi32_mask(_mm512_movm_epi8(each.mask), _mm512_set1_epi32(1));
    const i64 lane = each.first;
    const std::byte* row = first_weight + (one_weight ? 0 : lane);
    __m512 totals[Channels]{};
    for (i64 first = 0; first < taps; first += Group) {
      __m512 windows[Channels][2];
      for (i64 c = 0; c < Channels; ++c) {
        const std::byte* window = values + c * row_step + each.window + first * sizeof(f32);
        windows[c][0] = _mm512_loadu_ps(window);
        windows[c][1] = _mm512_loadu_ps(window + vector_bytes);
      }
      __m512i places = _mm512_maskz_srli_epi32(mask, _mm512_load_si512(each.places.data()), 2);
#pragma GCC unroll 6
      for (int tap = 0; tap < Group; ++tap, row += weight_step) {
        if (first + tap == taps) break;
        const __m512 weight =
            one_weight ? _mm512_set1_ps(*reinterpret_cast<const f32*>(row)) : _mm512_maskz_loadu_ps(mask, row);
        const __mmask16 counts = _mm512_cmp_ps_mask(weight, _mm512_setzero_ps(), _CMP_NEQ_UQ);
        for (int c = 0; c < Channels; ++c) {
          const __m512 picked = _mm512_permutex2var_ps(windows[c][0], places, windows[c][1]);
          totals[c] = _mm512_mask3_fmadd_ps(weight, picked, totals[c], counts);
        }
        places = _mm512_add_epi32(places, _mm512_set1_epi32(1));
      }
    }
    for (int c = 0; c < Channels; ++c) _mm512_mask_storeu_ps(out[c] + lane, mask, totals[c]);
  }
}

template <int Channels>
constexpr std::array weighers{weigh_channels<Channels, 1>, weigh_channels<Channels, 2>, weigh_channels<Channels, 3>,
                              weigh_channels<Channels, 4>, weigh_channels<Channels, 5>, weigh_channels<Channels, 6>};

void weigh_picks(std::span<const Pick> picks, const std::byte* values, i64 row_step, const TapWeights& weights,
                 std::span<void* const> sums) {
  static constexpr std::array by_channels{weighers<1>, weighers<2>, weighers<3>, weighers<4>};
  by_channels.at(sums.size() - 1).at(weights.group() - 1)(picks, values, row_step, weights, sums.data());
}

}  // namespace

const Permutes* permutes() {
  static constexpr Permutes all{[](int bytes, int channels) { return find_regroupers(bytes, channels).first; },
                                [](int bytes, int channels) { return find_regroupers(bytes, channels).second; },
                                look_up,
                                pick,
                                gather_near,
                                weigh_picks};
  static const bool supported = (hwy::SupportedTargets() & HWY_AVX3_DL) != 0;
  return supported ? &all : nullptr;
}
#else
const Permutes* permutes() { return nullptr; }
#endif

}  // namespace onepass::cpu
