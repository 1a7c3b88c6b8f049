// Integral images, in bands of rows. A band starts from the sum of each column above it, which waits in the band's own
// first rows of the output, so no scratch is needed. The definitions also give `runs`, the rows that are in flight, and
// `max_band_rows`.

INLINE int top_of(const Bands& bands, int band) {
  return not_negative(bands.height - (bands.count - band) * bands.rows);
}

/// The place of one column's and one channel's sum. A sum that is wider than an element goes on in the rows below.
struct Parked {
  static constexpr int parts = (sizeof(Sum) + sizeof(Out) - 1) / sizeof(Out);
  struct Bits {
    Out part[parts];
  };
  Out* first;
  i64 row;

  INLINE Parked(const BufferArgument& output, int item, int top, i64 element)
      : first(row_of<Out>(output, item, top + 1) + channels + element), row(output.row) {}
  INLINE Out& part(int k) const { return *reinterpret_cast<Out*>(reinterpret_cast<char*>(first) + k * row); }

  INLINE void put(Sum sum) const {
    Bits bits{};
    memcpy(&bits, &sum, sizeof sum);
    UNROLLED(k, parts) part(k) = bits.part[k];
  }
  INLINE Sum get() const {
    Bits bits;
    UNROLLED(k, parts) bits.part[k] = part(k);
    return bit_cast<Sum>(bits);
  }
};

#ifdef with_park_band_sums
/// Gives each band the sums of the one above.
extern "C" __global__ void __launch_bounds__(threads)
    park_band_sums(BufferArgument input, BufferArgument output, Bands bands, int items) {
  Band band;
  if (!find_band(band, input.width, bands.count - 1, items)) return;
  const int bottom = top_of(bands, band.index + 1);
  const ColumnSums sums = sums_of_rows(input, band, top_of(bands, band.index), bottom);
  UNROLLED(i, pixels) UNROLLED(c, channels) {
    if (band.x + i < input.width)
      Parked(output, band.item, bottom, (band.x + i) * channels + c).put(sums.pixel[i].channel[c]);
  }
}
#endif

#ifdef with_scan_parked_sums
/// A block takes 32 elements of a row. Each of its warps loads those of `runs` bands, so that few loads wait for
/// others.
extern "C" __global__ void __launch_bounds__(threads)
    scan_parked_sums(BufferArgument output, Bands bands, i64 elements, u32 blocks_across) {
  __shared__ Sum of_warps[threads / warp_lanes][warp_lanes];
  const i64 element = static_cast<i64>(blockIdx.x % blocks_across) * warp_lanes + threadIdx.x;
  const auto place = [&, item = blockIdx.x / blocks_across](int band) {
    return Parked(output, item, top_of(bands, band), element);
  };
  const int count = element < elements ? bands.count : 0;
  Sum carry = 0;
#pragma unroll 1
  for (int start = 1; start < bands.count; start += blockDim.y * runs) {
    const int first = start + threadIdx.y * runs;
    Sum sums[runs];
    UNROLLED(k, runs) sums[k] = first + k < count ? place(first + k).get() : 0;
    UNROLLED(k, runs - 1) sums[k + 1] += sums[k];
    __syncthreads();
    of_warps[threadIdx.y][threadIdx.x] = sums[runs - 1];
    __syncthreads();
    Sum above = 0;
    for (int warp = 0; warp < blockDim.y; ++warp) {
      if (warp == threadIdx.y) above = carry;
      carry += of_warps[warp][threadIdx.x];
    }
    UNROLLED(k, runs) if (first + k < count) place(first + k).put(above + sums[k]);
  }
}
#endif

#ifdef with_integrate_bands
INLINE void zero_top_and_left(const BufferArgument& output, int item, int top, int bottom) {
  for (i64 e = threadIdx.x; top == 0 && e < static_cast<i64>(output.width) * channels; e += blockDim.x)
    row_of<Out>(output, item, 0)[e] = 0;
  for (int y = top + threadIdx.x; y < bottom; y += blockDim.x)
    UNROLLED(c, channels) row_of<Out>(output, item, y + 1)[c] = 0;
}

/// A block walks across one band. Its threads carry their columns' sums down, and scan each row of those.
extern "C" __global__ void __launch_bounds__(threads, 1)
    integrate_bands(BufferArgument input, BufferArgument output, Bands bands) {
  constexpr int most_warps = threads / warp_lanes;
  __shared__ alignas(Sums) char storage[(runs * most_warps + max_band_rows) * sizeof(Sums)];
  Sums(*of_warps)[most_warps] = reinterpret_cast<Sums(*)[most_warps]>(storage);
  Sums* carries = of_warps[runs];
  const int warps = blockDim.x / warp_lanes;
  Band band{static_cast<int>(blockIdx.x / bands.count), static_cast<int>(blockIdx.x % bands.count), 0};
  const int top = top_of(bands, band.index);
  const int bottom = top_of(bands, band.index + 1);
  zero_top_and_left(output, band.item, top, bottom);

#pragma unroll 1
  for (int left = 0; left < input.width; left += blockDim.x * pixels) {
    band.x = left + threadIdx.x * pixels;
    ColumnSums columns;
    UNROLLED(i, pixels) UNROLLED(c, channels) {
      if (top > 0 && band.x + i < input.width)
        columns.pixel[i].channel[c] = Parked(output, band.item, top, (band.x + i) * channels + c).get();
    }
#pragma unroll 1
    for (int y = top; y < bottom; y += runs) {
      Terms terms[runs];
      load_rows(terms, input, band, y, bottom);
      Sums before[runs];
      Sums own;
      UNROLLED(i, pixels) own += columns.pixel[i];
      __syncwarp();
      UNROLLED(k, runs) {
        own += terms[k].total();
        terms[k].forget_conversions();
        const Prefix prefix = scan_lanes(own);
        before[k] = prefix.before;
        if (lane_index() == 0) of_warps[k][warp_index()] = prefix.total;
      }
      __syncthreads();
#pragma unroll 1
      for (int k = warp_index(); k < runs && y + k < bottom; k += warps) {
        const Sums carry = left == 0 ? Sums{} : carries[y - top + k];
        const Prefix prefix = scan_lanes(lane_index() < warps ? of_warps[k][lane_index()] : Sums{});
        if (lane_index() < warps) of_warps[k][lane_index()] = carry + prefix.before;
        __syncwarp();
        if (lane_index() == 0) carries[y - top + k] = carry + prefix.total;
      }
      __syncthreads();
      UNROLLED(k, runs) {
        if (y + k >= bottom) break;
        Sums sums = of_warps[k][warp_index()] + before[k];
        Results results;
        UNROLLED(i, pixels) {
          columns.pixel[i] += terms[k][i];
          sums += columns.pixel[i];
          results.put(i, sums);
        }
        results.store(row_of<Out>(output, band.item, y + k + 1) + channels, band.x, input.width, true);
      }
    }
  }
}
#endif
