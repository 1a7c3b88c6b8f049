// Counts in shared memory. Where they fit, neighbouring lanes have counters of their own, side by side, so that they
// seldom meet in a bank. Too many bins go straight to the result.

template <int Channels>
struct Histogram {
  static constexpr int most_copies = threads == warp_lanes ? 4 : 16;
  static constexpr int capacity = (256 + 1) * 16;
  u32* counters;
  int bins;
  /// A power of two.
  int copies;

  /// Each channel has a spare bin for what is not counted, which saves a branch.
  INLINE int slots() const { return (bins + 1) * Channels; }

  INLINE void begin(const BufferArgument& result) {
    __shared__ u32 storage[capacity];
    counters = storage;
    bins = result.width;
    copies = most_copies;
    while (copies * slots() > capacity) copies /= 2;
#pragma unroll 1
    for (int k = thread_index(); k < copies * slots(); k += threads) counters[k] = 0;
    __syncthreads();
  }

  template <int Pixels>
  INLINE void add(const BufferArgument& result, int item, int channel, int (&bin)[Pixels], int count) {
    if (__builtin_expect(count < Pixels, false)) {
      UNROLLED(i, Pixels) bin[i] = i < count ? bin[i] : bins;
    }
    if (copies != 0) {
      char* own = reinterpret_cast<char*>(counters + channel * (bins + 1) * copies + (lane_index() & (copies - 1)));
      UNROLLED(i, Pixels) atomicAdd(reinterpret_cast<u32*>(own + lesser<u32>(bin[i], bins) * (4 * copies)), 1);
    } else {
      UNROLLED(i, Pixels) if (u32(bin[i]) < u32(bins)) atomicAdd(row_of<u64>(result, item, channel) + bin[i], 1);
    }
  }

  INLINE void end(const BufferArgument& result, int item) {
    __syncthreads();
    for (int slot = thread_index(); copies != 0 && slot < slots(); slot += threads) {
      const int bin = slot % (bins + 1);
      u64 total = 0;
      UNROLLED(k, most_copies) if (k < copies) total += counters[slot * copies + ((k + slot / 2) & (copies - 1))];
      if (total != 0 && bin < bins) atomicAdd(row_of<u64>(result, item, slot / (bins + 1)) + bin, total);
    }
  }
};
