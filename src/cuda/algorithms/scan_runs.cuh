// What the scans share. A thread holds runs of `pixels` neighbours. The definitions give the types `In`, `Sum` and
// `Out`, and `threads`, `channels`, `pixels`, `squares`, `exclusive`, `aligned_loads` and `aligned_stores`.
using namespace onepass::algorithms;

struct Sums {
  Sum channel[channels] = {};

  INLINE void operator+=(const Sums& other) { UNROLLED(c, channels) channel[c] += other.channel[c]; }
  INLINE Sums operator+(Sums other) const {
    other += *this;
    return other;
  }
};

/// A channel at a time, or the widest sums go through the stack.
template <class Shuffle>
INLINE Sums shuffled(Sums sums, Shuffle shuffle) {
  UNROLLED(c, channels) sums.channel[c] = shuffled(sums.channel[c], shuffle);
  return sums;
}

INLINE int pixels_at(i64 x, i64 width) {
  return x + pixels <= width ? pixels : x < width ? static_cast<int>(width - x) : 0;
}

/// Stands in for a Run of elements that are wider than any that an array stores.
template <class T>
struct WideRun {
  T element[channels * pixels];

  INLINE T get(int index) const { return element[index]; }
  INLINE void put(int index, T value) { element[index] = value; }
  INLINE void load(const T* row, i64, i64 first) {
    UNROLLED(e, channels * pixels) element[e] = row[first * channels + e];
  }
  INLINE void store(T* first, int count) const {
    UNROLLED(e, channels * pixels) if (e / channels < count) first[e] = element[e];
  }
};

template <class T, bool Aligned>
INLINE auto run_of() {
  if constexpr (sizeof(T) > 8) {
    return WideRun<T>{};
  } else {
    return Run<T, channels, pixels, Aligned>{};
  }
}

/// Zeros beyond the row's end.
struct Terms {
  decltype(run_of<In, aligned_loads>()) run = {};

  INLINE void load(const In* row, i64 x, i64 width) {
    if (x + pixels <= width) {
      run.load(row, width, x);
    } else if (x < width) {
      UNROLLED(e, pixels * channels) run.put(e, x + e / channels < width ? row[x * channels + e] : In{});
    }
  }

  INLINE Sums operator[](int i) const {
    Sums terms;
    UNROLLED(c, channels) terms.channel[c] = scan_term<Sum>(decode(run.get(i * channels + c)), squares);
    return terms;
  }

  INLINE Sums total() const {
    Sums sums = (*this)[0];
    UNROLLED(i, pixels - 1) sums += (*this)[i + 1];
    return sums;
  }

  /// Makes the compiler convert the elements again at their next use, rather than keep the wider terms in registers.
  INLINE void forget_conversions() {
    [](auto& stored) {
      if constexpr (sizeof(stored.get(0)) < sizeof(Sum)) {
        UNROLLED(k, stored.words) asm volatile("" : "+r"(stored.word[k]));
      }
    }(run);
  }
};

template <class T>
struct ResultsOf {
  static constexpr int bytes = pixels * channels * sizeof(T);
  static constexpr bool exchanges = sizeof(T) <= 8 && threads * bytes <= 32 << 10 && (bytes > 16 || !aligned_stores);
  decltype(run_of<T, aligned_stores>()) run;

  INLINE void put(int i, const Sums& sums) {
    UNROLLED(c, channels) run.put(i * channels + c, scan_result<Out>(sums.channel[c]));
  }

  /// With `whole_warp`, all lanes call this, and their runs lie end to end.
  INLINE void store(Out* row, i64 x, i64 width, bool whole_warp) const {
    if constexpr (exchanges) {
      __shared__ Words<16> exchange[threads / warp_lanes][warp_lanes * bytes / 16];
      if (whole_warp) return run.store_together(row + x * channels, pixels_at(x, width), exchange[warp_index()]);
    }
    run.store(row + x * channels, pixels_at(x, width));
  }
};

using Results = ResultsOf<Out>;

INLINE Sums sum_lanes(Sums sums) {
  UNROLLED(turn, 5) sums += shuffled(sums, [&](u32 word) { return __shfl_xor_sync(all_lanes, word, 1 << turn); });
  return sums;
}

struct Prefix {
  /// Of the earlier lanes.
  Sums before;
  Sums total;
};

/// Over each group of `lanes` lanes, a power of two.
INLINE Prefix scan_lanes(Sums sums, int lanes = warp_lanes) {
  const int lane = lane_index() & (lanes - 1);
  const auto from_earlier = [&](int distance) {
    return shuffled(sums, [&](u32 word) { return __shfl_up_sync(all_lanes, word, distance); });
  };
  UNROLLED(turn, 5) {
    if (1 << turn >= lanes) break;
    const Sums earlier = from_earlier(1 << turn);
    if (lane >= 1 << turn) sums += earlier;
  }
  const Sums before = from_earlier(1);
  return {lane == 0 ? Sums{} : before,
          shuffled(sums, [&](u32 word) { return __shfl_sync(all_lanes, word, lanes - 1, lanes); })};
}
