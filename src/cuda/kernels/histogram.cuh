// Counts in shared memory, with a copy per warp where they fit. Too many bins go straight to the result.

template <int Channels>
struct Histogram {
  static constexpr int capacity = 4096;
  u32* counters;
  int bins;
  int copies;
  int own;

  INLINE void begin(const BufferArgument& result) {
    __shared__ u32 storage[capacity];
    counters = storage;
    bins = result.width;
    copies = lesser(capacity / (bins * Channels), threads / warp_lanes);
    own = copies == 0 ? 0 : warp_index() % copies * bins * Channels;
    for (int k = thread_index(); k < copies * bins * Channels; k += threads) counters[k] = 0;
    __syncthreads();
  }

  template <int Pixels>
  INLINE void add(const BufferArgument& result, int item, int channel, const int (&bin)[Pixels], int count) {
    if (copies != 0) {
      UNROLLED(i, Pixels)
      if (i < count && u32(bin[i]) < u32(bins)) atomicAdd(counters + own + channel * bins + bin[i], 1);
    } else {
      UNROLLED(i, Pixels)
      if (i < count && u32(bin[i]) < u32(bins)) atomicAdd(row_of<u64>(result, item, channel) + bin[i], 1);
    }
  }

  INLINE void end(const BufferArgument& result, int item) {
    __syncthreads();
    for (int k = thread_index(); copies != 0 && k < bins * Channels; k += threads) {
      u64 total = 0;
      for (int copy = 0; copy < copies; ++copy) total += counters[copy * bins * Channels + k];
      if (total != 0) atomicAdd(row_of<u64>(result, item, k / bins) + k % bins, total);
    }
  }
};
