// Running sums down columns. They work in bands of rows, and start each band from a table that holds, for each column,
// the sum of all bands above. The definitions also give `runs`: the rows that are in flight.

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

struct alignas(16) ColumnSums {
  Sums pixel[pixels];
};

/// The table's rows are padded to whole runs, and aligned.
INLINE ColumnSums& table_run(const BufferArgument& table, const Band& band) {
  return row_of<ColumnSums>(table, band.item, band.index)[band.x / pixels];
}

/// The rows from `top`, and zeros from `bottom` on.
INLINE void load_rows(Terms (&terms)[runs], const BufferArgument& input, const Band& band, int top, int bottom) {
  UNROLLED(k, runs) {
    if (top + k < bottom) terms[k].load(row_of<In>(input, band.item, top + k), band.x, input.width);
  }
}

INLINE ColumnSums sums_of_rows(const BufferArgument& input, const Band& band, int top, int bottom) {
  ColumnSums sums;
#pragma unroll 1
  for (int y = top; y < bottom; y += runs) {
    Terms terms[runs];
    load_rows(terms, input, band, y, bottom);
    UNROLLED(k, runs) UNROLLED(i, pixels) sums.pixel[i] += terms[k][i];
  }
  return sums;
}

#ifdef with_sum_bands
extern "C" __global__ void __launch_bounds__(threads)
    sum_bands(BufferArgument input, BufferArgument table, int band_rows, int items) {
  Band band;
  if (!find_band(band, input.width, table.height, items)) return;
  const int top = band.index * band_rows;
  table_run(table, band) = sums_of_rows(input, band, top, lesser(top + band_rows, input.height));
}
#endif

#ifdef with_scan_bands
/// With one band there is no table. The output may be the input.
extern "C" __global__ void __launch_bounds__(threads)
    scan_bands(BufferArgument input, BufferArgument output, BufferArgument table, int band_rows, int items) {
  Band band;
  if (!find_band(band, input.width, table.height, items)) return;
  const int bottom = lesser((band.index + 1) * band_rows, input.height);
  ColumnSums sums;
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
