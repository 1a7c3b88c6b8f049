// Reductions. Threads, warps and blocks combine in a fixed order, so a result is the same on every run.

template <class T>
struct Sum {
  T value = 0;

  /// A run is first added up in `Partial`, which is cheaper than T where it is exact.
  template <class Partial, class Term, int Pixels>
  INLINE void add(Term (&terms)[Pixels], int count, i64) {
    // Before a branch all terms are in registers at once, which for several long runs leaves room for few warps.
    if constexpr (accumulators * Pixels > 64) {
      Partial partial = 0;
      UNROLLED(i, Pixels) if (i < count) partial += static_cast<Partial>(terms[i]);
      value += static_cast<T>(partial);
      return;
    }
    const auto total_of = [&](int counted) {
      const auto term = [&](int i) { return static_cast<Partial>(i < counted ? terms[i] : Term(0)); };
      Partial partial = term(0);
      UNROLLED(i, Pixels - 1) partial += term(i + 1);
      return partial;
    };
    value += static_cast<T>(__builtin_expect(count < Pixels, false) ? total_of(count) : total_of(Pixels));
  }
  INLINE void merge(const Sum& other) { value += other.value; }
};

/// A thread must visit its pixels in row-major order. `Small` terms are whole, and leave four bits of an f32 unused.
template <class T, bool Greatest, bool Small>
struct Extreme {
  static constexpr u64 nowhere = ~0ull;
  T value;
  u64 position = nowhere;

  static INLINE bool beats(T a, T b) { return Greatest ? a > b : a < b; }
  template <class Term>
  static INLINE Term better(Term a, Term b) {
    return Greatest ? greater(a, b) : lesser(a, b);
  }

  template <class, int Pixels>
  INLINE void add(T (&terms)[Pixels], int count, i64 first_position) {
    if (__builtin_expect(count < Pixels, false)) {
      if (count == 0) return;
      UNROLLED(i, Pixels) terms[i] = i < count ? terms[i] : terms[0];
    }
    if constexpr (Small) {
      add_small(terms, first_position);
    } else {
      T best = terms[0];
      UNROLLED(i, Pixels - 1) best = better(best, terms[i + 1]);
      if (__builtin_expect(beats(best, value) || (position == nowhere && best == best), false)) {
        int found = 0;
        UNROLLED(k, Pixels) {
          if (terms[Pixels - 1 - k] == best) value = terms[found = Pixels - 1 - k];
        }
        position = first_position + found;
      }
    }
  }

  /// Each term carries its place in those bits, which saves the search. Positive floats compare as integers.
  template <int Pixels>
  INLINE void add_small(T (&terms)[Pixels], i64 first_position) {
    constexpr f32 offset = 0x1.8p19f;
    constexpr int flip = Greatest ? 15 : 0;
    u32 key = __float_as_uint(terms[0] + (offset + flip / 16.f));
    UNROLLED(i, Pixels - 1) key = better(key, __float_as_uint(terms[i + 1] + (offset + ((i + 1) ^ flip) / 16.f)));
    const f32 best = __uint_as_float(key & ~15) - offset;
    if (beats(best, value) || position == nowhere) {
      value = best;
      position = first_position + ((key & 15) ^ flip);
    }
  }

  INLINE void merge(const Extreme& other) {
    if (other.position == nowhere) return;
    if (position == nowhere || beats(other.value, value) || (other.value == value && other.position < position)) {
      *this = other;
    }
  }
};

template <class Totals>
INLINE void combine_lanes(Totals& totals, int lanes) {
#pragma unroll 1
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    totals.merge(shuffled(totals, [&](u32 word) { return __shfl_down_sync(all_lanes, word, distance); }));
  }
}

/// Leaves the block's totals in its first thread.
template <class Totals>
INLINE void combine_threads(Totals& totals) {
  __shared__ alignas(Totals) char storage[sizeof(Totals) * threads / warp_lanes];
  Totals* per_warp = reinterpret_cast<Totals*>(storage);
  combine_lanes(totals, warp_lanes);
  if (lane_index() == 0) per_warp[warp_index()] = totals;
  __syncthreads();
  if (warp_index() != 0) return;
  totals = per_warp[lane_index() % (threads / warp_lanes)];
  combine_lanes(totals, threads / warp_lanes);
}

/// True in the one thread that ends up with the item's totals: the first of the last block to arrive.
template <class Totals>
INLINE bool combine_blocks(Totals& totals, const Frame& frame, int item) {
  static_assert(sizeof(Totals) <= accumulators * accumulator_bytes);
  constexpr int words = sizeof(Totals) / 8;
  const u32 blocks = frame.grid_columns * frame.grid_rows;
  u64* partials = static_cast<u64*>(frame.partials) + static_cast<u64>(item) * blocks * words;
  struct Packed {
    u64 word[words];
  };

  combine_threads(totals);
  if (blocks == 1) return thread_index() == 0;
  bool last = false;
  if (thread_index() == 0) {
    const Packed own = bit_cast<Packed>(totals);
    UNROLLED(k, words) partials[k * blocks + blockIdx.y * frame.grid_columns + blockIdx.x] = own.word[k];
    __threadfence();
    last = atomicAdd(frame.tickets + item, 1) == blocks - 1;
    __threadfence();
  }
  if (!__syncthreads_or(last)) return false;
  totals = {};
  // The whole GPU waits for these loads, so several are in flight.
  constexpr int in_flight = words <= 2 ? 4 : words <= 4 ? 2 : 1;
#pragma unroll 1
  for (u32 first = thread_index(); first < blocks; first += in_flight * threads) {
    Packed others[in_flight];
    UNROLLED(turn, in_flight) {
      UNROLLED(k, words)
      others[turn].word[k] = __ldcg(partials + k * blocks + lesser(first + turn * threads, blocks - 1));
    }
    UNROLLED(turn, in_flight) if (first + turn * threads < blocks) totals.merge(bit_cast<Totals>(others[turn]));
  }
  combine_threads(totals);
  return thread_index() == 0;
}
