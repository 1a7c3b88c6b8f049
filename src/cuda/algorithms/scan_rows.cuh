// Running sums along rows. The definitions also give `runs`, of which a thread holds several at once.

/// A stretch of a row that a group of lanes scans by itself.
struct Stretch {
  Terms terms[runs];
  /// Of the stretch's pixels before each run.
  Sums before[runs];
  Sums total;

  INLINE Stretch(const In* row, i64 x, i64 width, int lanes) {
    UNROLLED(k, runs) terms[k].load(row, x + k * lanes * pixels, width);
    UNROLLED(k, runs) {
      Sums own = terms[k][0];
      UNROLLED(i, pixels - 1) own += terms[k][i + 1];
      const Prefix prefix = scan_lanes(own, lanes);
      before[k] = total + prefix.before;
      total += prefix.total;
    }
  }

  INLINE void store(Out* row, i64 x, i64 width, int lanes, const Sums& carry) const {
    UNROLLED(k, runs) {
      Sums sums = carry + before[k];
      Results results;
      UNROLLED(i, pixels) {
        if (exclusive) results.put(i, sums);
        sums += terms[k][i];
        if (!exclusive) results.put(i, sums);
      }
      results.store(row, x + k * lanes * pixels, width, lanes == warp_lanes);
    }
  }
};

#ifdef with_scan_whole_rows
/// Each group of lanes walks a whole row. `rows` counts those of all items.
extern "C" __global__ void __launch_bounds__(block_threads)
    scan_whole_rows(BufferArgument input, BufferArgument output, i64 width, i64 rows, int lanes) {
  const i64 wanted = (static_cast<i64>(blockIdx.x) * block_threads + threadIdx.x) >> (__ffs(lanes) - 1);
  const i64 row = lesser(wanted, rows - 1);
  const int item = row / input.height;
  const int y = row - static_cast<i64>(item) * input.height;
  const int first = (lane_index() & (lanes - 1)) * pixels;
  const i64 own_width = wanted < rows ? width : 0;
  Sums carry;
#pragma unroll 1
  for (i64 x = 0; x < width; x += runs * lanes * pixels) {
    const Stretch stretch(row_of<In>(input, item, y), x + first, own_width, lanes);
    stretch.store(row_of<Out>(output, item, y), x + first, own_width, lanes, carry);
    carry += stretch.total;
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

/// The sum of a row's tiles before this one. Tiles form a tree with 32 branches at each node, whose last tile posts its
/// total. So the order of the additions depends on no timing, and no wait passes through more than the tree's depth.
INLINE Sums sum_of_earlier_tiles(Posted* level, u32 tile, u32 tiles, const Sums& own) {
  Sums earlier;
  for (bool is_last = true;; level += tiles, tile /= warp_lanes, tiles = (tiles + warp_lanes - 1) / warp_lanes) {
    const int siblings = tile % warp_lanes;
    if (is_last && lane_index() == 0) level[tile].post(earlier + own);
    __syncwarp();
    earlier += scan_lanes(lane_index() < siblings ? level[tile - siblings + lane_index()].await() : Sums{}).total;
    if (tiles <= warp_lanes) return earlier;
    is_last = is_last && siblings == warp_lanes - 1;
  }
}

#ifdef with_scan_row_tiles
/// A block scans one tile of a long row. Tickets number the blocks as they start, so none waits for one that has not.
extern "C" __global__ void __launch_bounds__(block_threads)
    scan_row_tiles(BufferArgument input, BufferArgument output, i64 width, u32 tiles, u32 posts_per_row, u32* tickets,
                   Posted* posts) {
  constexpr int warps = block_threads / warp_lanes;
  __shared__ u32 ticket;
  __shared__ alignas(Sums) char storage[warps * sizeof(Sums)];
  Sums* of_warps = reinterpret_cast<Sums*>(storage);
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  const u32 row = ticket / tiles;
  const u32 tile = ticket % tiles;
  const int item = row / input.height;
  const int y = row % input.height;
  const i64 x = ((static_cast<i64>(tile) * warps + warp_index()) * runs * warp_lanes + lane_index()) * pixels;

  const Stretch stretch(row_of<In>(input, item, y), x, width, warp_lanes);
  if (lane_index() == 0) of_warps[warp_index()] = stretch.total;
  __syncthreads();
  if (warp_index() == 0) {
    const Prefix prefix = scan_lanes(of_warps[lane_index() % warps], warps);
    const Sums earlier = sum_of_earlier_tiles(posts + static_cast<i64>(row) * posts_per_row, tile, tiles, prefix.total);
    if (lane_index() < warps) of_warps[lane_index()] = earlier + prefix.before;
  }
  __syncthreads();
  stretch.store(row_of<Out>(output, item, y), x, width, warp_lanes, of_warps[warp_index()]);
}
#endif
