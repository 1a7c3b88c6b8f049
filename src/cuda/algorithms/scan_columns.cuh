// Running sums down columns, and integral images. Both work in bands of rows, and start each band from a table that
// holds, for each column, the sum of all bands above. The definitions also give `runs`: the rows that are in flight.

struct Band {
  int item;
  int index;
  i64 x;
};

/// A thread for each run of each band of each item, so that narrow images fill the blocks too.
INLINE bool find_band(Band& band, int width, int bands, int items) {
  const i64 thread = static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x;
  const int across = (width + pixels - 1) / pixels;
  const i64 row = thread / across;
  band = {static_cast<int>(row / bands), static_cast<int>(row % bands), thread % across * pixels};
  return band.item < items;
}

/// The table's rows are padded to whole runs, and aligned.
struct alignas(16) TableRun {
  Sums pixel[pixels];
};

INLINE TableRun& table_run(const BufferArgument& table, const Band& band) {
  return row_of<TableRun>(table, band.item, band.index)[band.x / pixels];
}

/// The rows from `top`, and zeros from `bottom` on.
INLINE void load_rows(Terms (&terms)[runs], const BufferArgument& input, const Band& band, int top, int bottom) {
  UNROLLED(k, runs) {
    if (top + k < bottom) terms[k].load(row_of<In>(input, band.item, top + k), band.x, input.width);
  }
}

#ifdef with_sum_bands
extern "C" __global__ void __launch_bounds__(block_threads)
    sum_bands(BufferArgument input, BufferArgument table, int band_rows, int items) {
  Band band;
  if (!find_band(band, input.width, table.height, items)) return;
  const int bottom = lesser((band.index + 1) * band_rows, input.height);
  TableRun sums;
#pragma unroll 1
  for (int y = band.index * band_rows; y < bottom; y += runs) {
    Terms terms[runs];
    load_rows(terms, input, band, y, bottom);
    UNROLLED(k, runs) UNROLLED(i, pixels) sums.pixel[i] += terms[k][i];
  }
  table_run(table, band) = sums;
}
#endif

#ifdef with_scan_bands
/// With one band there is no table. The output may be the input.
extern "C" __global__ void __launch_bounds__(block_threads)
    scan_bands(BufferArgument input, BufferArgument output, BufferArgument table, int band_rows, int items) {
  Band band;
  if (!find_band(band, input.width, table.height, items)) return;
  const int bottom = lesser((band.index + 1) * band_rows, input.height);
  TableRun sums;
  if (band.index > 0) sums = table_run(table, band);
#pragma unroll 1
  for (int y = band.index * band_rows; y < bottom; y += runs) {
    Terms terms[runs];
    load_rows(terms, input, band, y, bottom);
    UNROLLED(k, runs) {
      Results results;
      UNROLLED(i, pixels) {
        if (exclusive) results.put(i, sums.pixel[i]);
        sums.pixel[i] += terms[k][i];
        if (!exclusive) results.put(i, sums.pixel[i]);
      }
      if (y + k < bottom) results.store(row_of<Out>(output, band.item, y + k), band.x, input.width, false);
    }
  }
}
#endif

INLINE void zero_top_and_left(const BufferArgument& output, const Band& band, int top, int bottom) {
  for (i64 e = threadIdx.x; top == 0 && e < static_cast<i64>(output.width) * channels; e += blockDim.x)
    row_of<Out>(output, band.item, 0)[e] = 0;
  for (int y = top + threadIdx.x; y < bottom; y += blockDim.x)
    UNROLLED(c, channels) row_of<Out>(output, band.item, y + 1)[c] = 0;
}

#ifdef with_integrate_bands
/// A block walks across one band. Its threads carry their columns' sums down, and scan each row of those.
extern "C" __global__ void __launch_bounds__(block_threads)
    integrate_bands(BufferArgument input, BufferArgument output, BufferArgument table) {
  constexpr int warps = block_threads / warp_lanes;
  __shared__ alignas(Sums) char storage[(warps + 1) * integral_band_rows * sizeof(Sums)];
  Sums(*of_warps)[warps] = reinterpret_cast<Sums(*)[warps]>(storage);
  Sums* carries = of_warps[integral_band_rows];
  Band band{static_cast<int>(blockIdx.x / table.height), static_cast<int>(blockIdx.x % table.height), 0};
  const int top = band.index * integral_band_rows;
  const int bottom = lesser(top + integral_band_rows, input.height);
  zero_top_and_left(output, band, top, bottom);
  if (threadIdx.x < integral_band_rows) carries[threadIdx.x] = {};

#pragma unroll 1
  for (int left = 0; left < input.width; left += blockDim.x * pixels) {
    band.x = left + threadIdx.x * pixels;
    TableRun columns;
    if (band.index > 0 && band.x < input.width) columns = table_run(table, band);
#pragma unroll 1
    for (int y = top; y < bottom; y += runs) {
      Terms terms[runs];
      load_rows(terms, input, band, y, bottom);
      Sums before[runs];
      Sums own;
      UNROLLED(i, pixels) own += columns.pixel[i];
      __syncwarp();
      UNROLLED(k, runs) {
        UNROLLED(i, pixels) own += terms[k][i];
        const Prefix prefix = scan_lanes(own);
        before[k] = prefix.before;
        if (lane_index() == 0) of_warps[y - top + k][warp_index()] = prefix.total;
      }
      __syncthreads();
      if (threadIdx.x < runs) {
        const int row = y - top + threadIdx.x;
        for (int warp = 0; warp < blockDim.x / warp_lanes; ++warp) {
          const Sums total = of_warps[row][warp];
          of_warps[row][warp] = carries[row];
          carries[row] += total;
        }
      }
      __syncthreads();
      UNROLLED(k, runs) {
        Sums sums = of_warps[y - top + k][warp_index()] + before[k];
        Results results;
        UNROLLED(i, pixels) {
          columns.pixel[i] += terms[k][i];
          sums += columns.pixel[i];
          results.put(i, sums);
        }
        if (y + k < bottom)
          results.store(row_of<Out>(output, band.item, y + k + 1) + channels, band.x, input.width, true);
      }
    }
  }
}
#endif
