// The resample skeleton. A block sums down the columns into shared memory, then along the rows from there. A footprint
// too wide for shared memory passes through it in pieces.

template <class Source, class Last>
struct Resample {
  using Real = typename Source::Output;
  static constexpr int channels = Source::outputs;
  static constexpr int pixels = Source::pixels;
  static constexpr int own_rows = resample_rows * resample_columns / threads;
  static constexpr int taps_in_flight = 2;
  using Tile = Real[channels][resample_rows][tile_span];
  using Sums = ::Sums<Real, pixels>;

  static INLINE void sum_column(const Arguments& a, Source source, const Axis<Real>& rows, int x, int y,
                                Sums (&sums)[channels]) {
    const int start = rows.start(y);
    const int taps = rows.taps();
#pragma unroll 1
    for (int tap = 0; tap < taps; tap += taps_in_flight) {
      Source sources[taps_in_flight];
      Real weight[taps_in_flight];
      UNROLLED(k, taps_in_flight) {
        sources[k] = source;
        if (k > 0 && tap + k >= taps) continue;
        sources[k].fetch(a, x, start + tap + k);
        weight[k] = rows.weight(y, tap + k);
      }
      UNROLLED(k, taps_in_flight) {
        if (k > 0 && tap + k >= taps) break;
        Real value[channels][pixels];
        sources[k].compute(a, x, start + tap + k, value, value, 0);
        UNROLLED(c, channels) UNROLLED(i, pixels) sums[c].sum[i] = weighted(weight[k], value[c][i], sums[c].sum[i]);
      }
    }
  }

  static INLINE void run(const Arguments& a) {
    __shared__ alignas(16) Tile tile;
    const Axis<Real> columns{a.buffers[column_starts], a.buffers[column_weights]};
    const Axis<Real> rows{a.buffers[row_starts], a.buffers[row_weights]};
    Source source;
    Last last;
    source.begin(a, item_of(a));
    last.begin(a, item_of(a));

    const int width = a.frame.width;
    const int left = blockIdx.x * resample_columns;
    const int x = left + threadIdx.x % resample_columns;
    const int column = lesser(x, width - 1);
    const int first_row = threadIdx.x / resample_columns * own_rows;
    const int start = columns.start(column);
    const int begin = columns.start(left) & -pixels;
    const int end = columns.start(lesser(left + resample_columns, width) - 1) + columns.taps();

#pragma unroll 1
    for (int top = blockIdx.y * resample_rows; top < a.frame.height; top += a.frame.grid_rows * resample_rows) {
      Real totals[own_rows][channels][1] = {};
#pragma unroll 1
      for (int piece = begin; piece < end; piece += tile_span) {
        const int span = lesser(end - piece, tile_span);
        const u32 runs = (span + pixels - 1) / pixels;
        const u32 reciprocal = (0x1000000 + runs - 1) / runs;
#pragma unroll 1
        for (u32 job = threadIdx.x; job < runs * resample_rows; job += threads) {
          const int row = job * reciprocal >> 24;
          const int offset = (job - row * runs) * pixels;
          Sums sums[channels] = {};
          sum_column(a, source, rows, piece + offset, lesser(top + row, a.frame.height - 1), sums);
          UNROLLED(c, channels) * reinterpret_cast<Sums*>(&tile[c][row][offset]) = sums[c];
        }
        __syncthreads();
        const int taps_end = lesser(columns.taps(), piece + span - start);
#pragma unroll 2
        for (int tap = not_negative(piece - start); tap < taps_end; ++tap) {
          const Real weight = columns.weight(column, tap);
          UNROLLED(r, own_rows) UNROLLED(c, channels) {
            totals[r][c][0] = weighted(weight, tile[c][first_row + r][start - piece + tap], totals[r][c][0]);
          }
        }
        __syncthreads();
      }
      UNROLLED(r, own_rows) {
        const int y = top + first_row + r;
        last.compute(a, column, lesser(y, a.frame.height - 1), totals[r], totals[r], x < width && y < a.frame.height);
      }
    }
    last.end(a);
  }
};
