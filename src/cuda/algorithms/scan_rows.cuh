// Running sums along rows. The definitions also give `runs`, of which a thread holds several at once.

/// A stretch of a row that a group of lanes scans by itself.
struct Stretch {
  Terms terms[runs];
  /// The pixels from the lane's first to the row's end, or enough of them. It keeps the runs' tests to 32 bits.
  int room;

  INLINE Stretch(const In* row, i64 x, i64 width, int lanes) : room(greater<i64>(lesser<i64>(width - x, 1 << 20), 0)) {
    UNROLLED(k, runs) terms[k].load(row + x * channels, k * lanes * pixels, room);
  }

  /// Over a whole warp.
  INLINE Sums total() {
    Sums own;
    UNROLLED(k, runs) {
      own += terms[k].total();
      terms[k].forget_conversions();
    }
    return sum_lanes(own);
  }

  /// Adds the stretch's total to `carry`.
  INLINE void store(Out* row, i64 x, int lanes, Sums& carry) const {
    UNROLLED(k, runs) {
      const Prefix prefix = scan_lanes(terms[k].total(), lanes);
      Sums sums = carry + prefix.before;
      carry += prefix.total;
      Results results;
      UNROLLED(i, pixels) {
        if (exclusive) results.put(i, sums);
        sums += terms[k][i];
        if (!exclusive) results.put(i, sums);
      }
      results.store(row + x * channels, k * lanes * pixels, room, lanes == warp_lanes);
    }
  }
};

#ifdef with_scan_whole_rows
/// Each group of lanes walks a whole row. `rows` counts those of all items.
extern "C" __global__ void __launch_bounds__(threads)
    scan_whole_rows(BufferArgument input, BufferArgument output, i64 width, i64 rows, int lanes) {
  const i64 wanted = (static_cast<i64>(blockIdx.x) * threads + threadIdx.x) >> (__ffs(lanes) - 1);
  const i64 row = lesser(wanted, rows - 1);
  const int item = row / input.height;
  const int y = row - static_cast<i64>(item) * input.height;
  const int first = (lane_index() & (lanes - 1)) * pixels;
  const i64 own_width = wanted < rows ? width : 0;
  Sums carry;
#pragma unroll 1
  for (i64 x = 0; x < width; x += runs * lanes * pixels) {
    const Stretch stretch(row_of<In>(input, item, y), x + first, own_width, lanes);
    stretch.store(row_of<Out>(output, item, y), x + first, lanes, carry);
  }
}
#endif

/// Sums that one block hands to others. Each word carries its own flag, so no fence is needed.
struct Posted {
  static constexpr int words = sizeof(Sums) / 4;
  struct Bits {
    u32 word[words];
  };
  u64 flagged[words];

  INLINE void post(const Sums& sums) volatile {
    const Bits bits = bit_cast<Bits>(sums);
    UNROLLED(k, words) flagged[k] = 1ull << 32 | bits.word[k];
  }

  INLINE Sums await() const volatile {
    Bits bits;
    for (bool ready = false; !ready;) {
      ready = true;
      UNROLLED(k, words) {
        const u64 word = flagged[k];
        bits.word[k] = word;
        ready &= word >> 32 != 0;
      }
    }
    return bit_cast<Sums>(bits);
  }
};

/// A row's tiles form a tree with 32 branches at each node, whose last tile posts its total. So the order of the
/// additions depends on no timing, and no wait passes through more than the tree's depth.
struct Node {
  Posted* level;
  u32 index;
  u32 level_size;

  INLINE Node parent() const { return {level + level_size, index / warp_lanes, (level_size - 1) / warp_lanes + 1}; }

  INLINE Sums sum_of_earlier_siblings() const {
    const int siblings = index % warp_lanes;
    return sum_lanes(lane_index() < siblings ? level[index - siblings + lane_index()].await() : Sums{});
  }
};

INLINE void post_upwards(Node node, Sums total) {
  for (;; node = node.parent()) {
    if (lane_index() == 0) node.level[node.index].post(total);
    if (node.index % warp_lanes != warp_lanes - 1 || node.level_size <= warp_lanes) return;
    __syncwarp();
    total += node.sum_of_earlier_siblings();
  }
}

#ifdef with_scan_row_tiles
constexpr int warps = threads / warp_lanes;
/// More blocks hide more of each one's waiting. These are as many as spill no registers.
constexpr int least_blocks = sizeof(Sums) > 8 ? 1 : __CUDA_ARCH__ >= 900 && sizeof(In) <= 4 ? 4 : 2;

/// A thread's part of the tile that has this ticket.
struct Place {
  u32 row;
  u32 tile;
  i64 x;

  INLINE Place(u32 ticket, u32 tiles)
      : row(ticket / tiles),
        tile(ticket % tiles),
        x(((static_cast<i64>(tile) * warps + warp_index()) * runs * warp_lanes + lane_index()) * pixels) {}

  template <class T>
  INLINE T* row_in(const BufferArgument& buffer) const {
    return row_of<T>(buffer, row / buffer.height, row % buffer.height);
  }
};

/// A block scans one tile of a long row. Tickets number the blocks as they start, so none waits for one that has not.
/// While it waits for earlier tiles, the one `tiles_ahead` further on comes into the cache.
extern "C" __global__ void __launch_bounds__(threads, least_blocks)
    scan_row_tiles(BufferArgument input, BufferArgument output, i64 width, u32 tiles, u32 tiles_ahead,
                   u32 posts_per_row, u32* tickets, Posted* posts) {
  __shared__ u32 ticket;
  __shared__ alignas(Sums) char storage[2 * warps * sizeof(Sums)];
  Sums* of_levels = reinterpret_cast<Sums*>(storage);
  Sums* of_warps = of_levels + warps;
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  const Place own(ticket, tiles);
  Stretch stretch(own.row_in<In>(input), own.x, width, warp_lanes);
  if (const Place later(ticket + tiles_ahead, tiles); ticket + tiles_ahead < gridDim.x) {
    const In* first = later.row_in<In>(input) + later.x * channels;
    UNROLLED(k, runs) {
      if (k * warp_lanes * pixels < width - later.x) prefetch_to_l2(first + k * warp_lanes * pixels * channels);
    }
  }
  const Sums total = stretch.total();
  if (lane_index() == 0) of_warps[warp_index()] = total;
  __syncthreads();

  // Each warp waits for one level of the tree, which is never as deep as the last warp.
  Node node{posts + static_cast<i64>(own.row) * posts_per_row, own.tile, tiles};
  if (warp_index() == warps - 1) post_upwards(node, sum_lanes(lane_index() < warps ? of_warps[lane_index()] : Sums{}));
#pragma unroll 1
  for (int level = 0; level < warp_index(); ++level) node = node.parent();
  const Sums earlier = node.sum_of_earlier_siblings();
  if (lane_index() == 0) of_levels[warp_index()] = earlier;
  __syncthreads();
  Sums carry = sum_lanes(lane_index() < warps + warp_index() ? of_levels[lane_index()] : Sums{});
  stretch.store(own.row_in<Out>(output), own.x, warp_lanes, carry);
}
#endif
