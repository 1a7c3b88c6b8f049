// Loads and stores: single elements, and runs of neighbouring ones moved as whole words.

// The compiler may move these past any store, so they are not for a thread's own pixels, which it may overwrite in
// place.
template <class T>
INLINE T read_only(const T* address) {
  return __ldg(address);
}
INLINE f16 read_only(const f16* address) { return static_cast<f16>(__ldg(reinterpret_cast<const u16*>(address))); }
INLINE bf16 read_only(const bf16* address) { return static_cast<bf16>(__ldg(reinterpret_cast<const u16*>(address))); }

template <int Bytes>
struct alignas(Bytes) Words {
  u32 word[Bytes / 4];
};

/// `Pixels` neighbours in registers. If `Aligned`, the first is at a multiple of the widest access that divides the
/// run.
template <class T, int Channels, int Pixels, bool Aligned>
struct Run {
  static constexpr int elements = Channels * Pixels;
  static constexpr int bytes = elements * sizeof(T);
  static constexpr int words = (bytes + 3) / 4;
  static constexpr int per_word = 4 / sizeof(T);
  static constexpr int access = !Aligned ? 4 : bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4;
  static constexpr bool straddles = !Aligned && sizeof(T) < 4;
  u32 word[words];
  /// Until it is settled: the word after those, and how far into the first the run starts.
  u32 spare = 0;
  u32 skew_bits = 0;
  /// For `put_real`.
  f32 waiting[4];

  INLINE T get(int index) const {
    if constexpr (sizeof(T) == 8) {
      return bit_cast<T>(uint2{word[2 * index], word[2 * index + 1]});
    } else if constexpr (sizeof(T) == 4) {
      return bit_cast<T>(word[index]);
    } else {
      return static_cast<T>(word[index / per_word] >> index % per_word * 8 * sizeof(T));
    }
  }

  /// A small integer plus a constant, as a float: its bytes become the mantissa of 2^23. The zero keeps that in a
  /// register, since an instruction has room for only one constant.
  INLINE f32 biased(int index) const {
    constexpr u32 signs = T(-1) > 0 ? 0 : sizeof(T) == 1 ? 0x80808080 : 0x80008000;
    const u32 selector = sizeof(T) == 1 ? 0x7440 + index % 4 : 0x7410 + 0x22 * (index % 2);
    return __uint_as_float(__byte_perm(word[index / per_word] ^ signs, hidden_zero + 0x4b000000, selector));
  }
  INLINE f32 real(int index) const { return biased(index) - (8388608.f + (T(-1) > 0 ? 0 : 1 << (8 * sizeof(T) - 1))); }

  /// Elements must be put in order. Only the low bits count.
  INLINE void put_bits(int index, u32 bits) {
    const int place = index % per_word;
    const u32 selector = sizeof(T) == 2 ? 0x5410 : place == 1 ? 0x3240 : place == 2 ? 0x3410 : 0x4210;
    word[index / per_word] = place == 0 ? bits : __byte_perm(word[index / per_word], bits, selector);
  }

  /// For bytes, in order, which it rounds and saturates a word at a time.
  INLINE void put_real(int index, f32 value) {
    waiting[index % 4] = value;
    if (index % 4 != 3 && index != elements - 1) return;
    UNROLLED(k, 4) waiting[k] = k <= index % 4 ? waiting[k] : value;
    word[index / 4] = to_bytes(waiting[0], waiting[1], to_bytes(waiting[2], waiting[3], 0));
  }

  INLINE void put(int index, T value) {
    if constexpr (sizeof(T) == 8) {
      word[2 * index] = bit_cast<uint2>(value).x;
      word[2 * index + 1] = bit_cast<uint2>(value).y;
    } else if constexpr (sizeof(T) == 4) {
      word[index] = bit_cast<u32>(value);
    } else {
      put_bits(index, static_cast<u32>(value));
    }
  }

  /// From column `first` if the run is `contiguous`, else pixel i from `column(i)`. It must be settled before its use.
  template <class X, class Column>
  INLINE void fetch(const SourceRow<T>& row, X width, bool contiguous, X first, Column column) {
    if (bytes % 4 == 0 && __builtin_expect(contiguous, true)) return fetch_inside(row, width, first);
    // A border may branch, which must not come between the loads.
    decltype(column(0)) columns[Pixels];
    UNROLLED(i, Pixels) columns[i] = column(i);
    UNROLLED(i, Pixels) {
      const T* pixel = pixel_of<Channels>(row.template pixel<Channels>(0, row.y), columns[i]);
      UNROLLED(c, Channels) put(i * Channels + c, pixel[c]);
    }
    skew_bits = 0;
  }

  /// Likewise for pixels from `first` on, of which any past the row's end are zeros.
  template <class X>
  INLINE void fetch(const SourceRow<T>& row, X width, X first) {
    if (bytes % 4 == 0 && __builtin_expect(first + Pixels <= width, true)) return fetch_inside(row, width, first);
    fetch_elements(row.template pixel<Channels>(first, row.y), lesser<X>(width - first, Pixels));
  }

  /// Shifts an unaligned run into place. That waits for its loads, so it stands apart from them.
  INLINE void settle() {
    if constexpr (straddles)
      UNROLLED(k, words) word[k] = __funnelshift_r(word[k], k + 1 < words ? word[(k + 1) % words] : spare, skew_bits);
  }

  /// A run that lies within its row.
  template <class X>
  INLINE void load(const T* row, X width, X first) {
    if constexpr (bytes % 4 == 0) {
      fetch_words(pixel_of<Channels>(row, first), is_near_end(first, width));
    } else {
      fetch_elements(pixel_of<Channels>(row, first), Pixels);
    }
    settle();
  }

  /// The row must go on for three bytes at each end.
  INLINE void gather(const T* first) {
    fetch_words(first, false);
    settle();
  }

  /// Writes the first `count` pixels.
  INLINE void store(T* first, int count) const {
    if (bytes % 4 == 0 && __builtin_expect(count == Pixels, true)) {
      store_words(first);
    } else {
      store_elements(first, count);
    }
  }

  /// For a whole warp, in which each `Lanes` neighbours have runs that lie end to end. A run that takes several
  /// accesses would leave gaps in each store instruction, so the warp first deals its bytes out through `exchange`.
  template <int Lanes = warp_lanes>
  INLINE void store_together(T* first, int count, Words<16>* exchange) const {
    constexpr int piece = bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4;
    const u32 group = (all_lanes >> (warp_lanes - Lanes)) << (lane_index() & -Lanes);
    const u32 storing = __ballot_sync(all_lanes, straddles ? count > 0 : count == Pixels) & group;
    const int lanes = __popc(storing);
    UNROLLED(k, bytes / piece)
    reinterpret_cast<Words<piece>*>(exchange)[lane_index() * (bytes / piece) + k] = vector<piece>(k);
    __syncwarp();
    if constexpr (straddles) {
      const int lowest = (__ffs(storing) - 1) & (warp_lanes - 1);
      const u64 start = __shfl_sync(all_lanes, __cvta_generic_to_global(first), lowest);
      const int total = (lanes - 1) * Pixels + __shfl_sync(all_lanes, count, lowest + lanes - 1);
      if (lanes > 0) deal_words<Lanes>(global<char>(start), total * (bytes / Pixels), exchange->word + lowest * words);
    } else if (__builtin_expect(count == Pixels, true)) {
      constexpr int vectors = bytes / access;
      const auto* own = reinterpret_cast<const Words<access>*>(exchange) + lane_index() * vectors;
      const int back = __popc(storing & ~(all_lanes << lane_index())) * (vectors - 1);
      UNROLLED(k, vectors) reinterpret_cast<Words<access>*>(first)[k * lanes - back] = own[k * lanes - back];
    } else {
      store_elements(first, count);
    }
    __syncwarp();
  }

  /// For a whole warp of unaligned runs, in which the first `Access` bytes of the next lane's are right if this one
  /// `goes_on`. A lane then leaves its bytes before a multiple of `Access` to the lane before it, which may be in
  /// another warp, and stores that many of the next one's.
  template <int Access>
  INLINE void store_shifted(T* first, int count, bool starts_row, bool goes_on) const {
    constexpr int more = Access / 4;
    const u32 head = -reinterpret_cast<u64>(first) % Access;
    u32 moved[words + more];
    UNROLLED(k, words + more) moved[k] = k < words ? word[k % words] : __shfl_down_sync(all_lanes, word[k % words], 1);
    if (more > 2) UNROLLED(k, words + 2) moved[k] = (head & 8) != 0 ? moved[(k + 2) % (words + more)] : moved[k];
    if (more > 1) UNROLLED(k, words + 1) moved[k] = (head & 4) != 0 ? moved[(k + 1) % (words + more)] : moved[k];
    if (sizeof(T) < 4) UNROLLED(k, words) moved[k] = __funnelshift_r(moved[k], moved[k + 1], 8 * head);
    if (goes_on && count != 0) {
      UNROLLED(k, words / more) {
        Words<Access> part;
        UNROLLED(w, more) part.word[w] = moved[k * more + w];
        reinterpret_cast<Words<Access>*>(reinterpret_cast<char*>(first) + head)[k] = part;
      }
    }
    if (__builtin_expect(starts_row || !goes_on, false)) store_elements(first, count);
  }

 private:
  template <int Bytes>
  INLINE Words<Bytes> vector(int k) const {
    Words<Bytes> part;
    UNROLLED(w, Bytes / 4) part.word[w] = word[k * Bytes / 4 + w];
    return part;
  }

  template <int Lanes>
  static INLINE void deal_words(char* start, int length, const u32* staged) {
    const int rank = lane_index() % Lanes;
    const int head = lesser(static_cast<int>(-reinterpret_cast<u64>(start) % 4), length);
    const int whole = (length - head) / 4;
    UNROLLED(k, words) {
      const int at = k * Lanes + rank;
      if (at < whole)
        reinterpret_cast<u32*>(start + head)[at] = __funnelshift_r(staged[at], staged[at + (head != 0)], 8 * head);
    }
    const int tail = head + 4 * whole + rank;
    if (rank < head) start[rank] = reinterpret_cast<const char*>(staged)[rank];
    if (tail < length) start[tail] = reinterpret_cast<const char*>(staged)[tail];
  }

  template <class X>
  static INLINE bool is_near_end(X first, X width) {
    constexpr int margin = (2 + bytes / Pixels) / (bytes / Pixels);
    return first < margin || first + Pixels + margin > width;
  }

  // An unaligned run is cut from the aligned words that hold it. Near an end of the row the outer two could reach past
  // the array, so there their bytes are read one by one.
  INLINE void fetch_words(const T* first, bool near_end) {
    const u32 skew = straddles ? reinterpret_cast<u64>(first) % 4 : 0;
    const u8* start = global<u8>(__cvta_generic_to_global(first) & (straddles ? ~3ull : ~0ull));
    const auto* source = reinterpret_cast<const Words<access>*>(start);
    const bool by_bytes = skew != 0 && near_end;
    UNROLLED(k, 4 * words / access) {
      const Words<access> part = k == 0 && by_bytes ? Words<access>{} : source[k];
      UNROLLED(w, access / 4) word[k * access / 4 + w] = part.word[w];
    }
    if constexpr (straddles) {
      skew_bits = 8 * skew;
      if (skew > 4 * words - bytes && !by_bytes) spare = source[words].word[0];
      if (__builtin_expect(by_bytes, false)) {
        spare = 0;
        // Each place is used from only one of the two words, so one value serves as both.
        UNROLLED(b, 4) spare |= static_cast<u32>(start[b < skew ? bytes + b : b]) << 8 * b;
        word[0] = spare;
      }
    }
  }

  template <class X>
  INLINE void fetch_inside(const SourceRow<T>& row, X width, X first) {
    fetch_words(row.template pixel<Channels>(first, row.y), is_near_end(first, width));
    const int ahead = lesser(row.y + row.rows_ahead, row.buffer.height - 1);
    if (row.rows_ahead != no_prefetch) prefetch_to_l2(row.template pixel<Channels>(first, ahead));
  }

  INLINE void fetch_elements(const T* first, int count) {
    UNROLLED(e, elements) put(e, e / Channels < count ? first[e] : T{});
    skew_bits = 0;
  }

  INLINE void store_elements(T* first, int count) const {
    if (count > 0) UNROLLED(e, elements) if (e / Channels < count) first[e] = get(e);
  }

  INLINE void store_words(T* first) const {
    const u32 head = straddles ? -reinterpret_cast<u64>(first) % 4 : 0;
    if (head == 0) {
      UNROLLED(k, bytes / access) reinterpret_cast<Words<access>*>(first)[k] = vector<access>(k);
    } else if constexpr (straddles) {
      u32* middle = reinterpret_cast<u32*>(reinterpret_cast<char*>(first) + head);
      UNROLLED(k, words - 1) middle[k] = __funnelshift_r(word[k], word[k + 1], 8 * head);
      UNROLLED(e, per_word) {
        const bool leads = e * sizeof(T) < head;
        first[leads ? e : elements - per_word + e] = leads ? get(e) : get(elements - per_word + e);
      }
    }
  }
};
