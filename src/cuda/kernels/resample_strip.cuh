// The resample skeleton for few taps. A warp slides down a strip with the last source rows in registers, so that each
// is read and converted once. A row of column sums passes through shared memory to the lanes that sum along it.

template <class Source, class Last>
struct ResampleStrip {
  using Real = typename Source::Output;
  static constexpr int channels = Source::outputs;
  static constexpr int pixels = Source::pixels;
  static constexpr int span = warp_lanes * pixels;
  using Line = Real[channels][span];

  /// The taps of one position, with zeros up to `few_taps`.
  struct Footprint {
    int start;
    Real weights[few_taps];

    INLINE void load(const Axis<Real>& axis, int position) {
      start = axis.start(position);
      UNROLLED(tap, few_taps) weights[tap] = tap < axis.taps() ? axis.weight(position, tap) : 0;
    }
  };

  Source source;
  Last last;
  /// Source rows, of which the oldest is in slot `oldest`.
  Real ring[few_taps][channels][pixels] = {};
  int oldest = 0;
  /// A lane has every 32nd column of the result.
  Footprint across[pixels];

  /// Gives how many of the columns from `left` on have their taps in the `span` columns from `begin`.
  INLINE int load_columns(const Arguments& a, int left, int right, int begin) {
    int fitting = 0;
    UNROLLED(k, pixels) {
      const int x = left + k * warp_lanes + lane_index();
      across[k].load({a.buffers[column_starts], a.buffers[column_weights]}, lesser(x, right - 1));
      const bool fits = x < right && across[k].start + few_taps <= begin + span;
      across[k].start = fits ? across[k].start - begin : 0;
      fitting += __popc(__ballot_sync(all_lanes, fits));
    }
    return fitting;
  }

  // Registers cannot be indexed, so the next two have code for each slot.
  INLINE void take_row(const Arguments& a, int x, int y) {
    UNROLLED(slot, few_taps) if (slot == oldest) source.compute(a, x, y, ring[slot], ring[slot], 0);
    oldest = oldest == few_taps - 1 ? 0 : oldest + 1;
  }

  INLINE void sum_columns(const Real (&weights)[few_taps], Line& line) const {
    UNROLLED(slot, few_taps) {
      if (slot != oldest) continue;
      UNROLLED(c, channels) {
        Sums<Real, pixels> sums{};
        UNROLLED(tap, few_taps) UNROLLED(i, pixels) {
          sums.sum[i] = weighted(weights[tap], ring[(slot + tap) % few_taps][c][i], sums.sum[i]);
        }
        *reinterpret_cast<Sums<Real, pixels>*>(&line[c][lane_index() * pixels]) = sums;
      }
    }
  }

  INLINE void sum_row(const Arguments& a, const Line& line, int left, int columns, int y) {
    UNROLLED(k, pixels) {
      if (k > 0 && k * warp_lanes >= columns) break;
      Real totals[channels][1] = {};
      UNROLLED(tap, few_taps) UNROLLED(c, channels) {
        totals[c][0] = weighted(across[k].weights[tap], line[c][across[k].start + tap], totals[c][0]);
      }
      const int own = k * warp_lanes + lane_index();
      last.compute(a, left + lesser(own, columns - 1), y, totals, totals, own < columns);
    }
  }

  /// Lane k holds the footprint of the band's row k.
  INLINE void slide(const Arguments& a, int left, int columns, int begin, int top) {
    __shared__ alignas(16) Line line;
    const int rows = lesser(a.frame.band_rows, a.frame.height - top);
    Footprint down;
    down.load({a.buffers[row_starts], a.buffers[row_weights]}, top + lesser(lane_index(), rows - 1));
    // Lanes whose columns nothing needs repeat the last that is.
    const int needed = Axis<Real>{a.buffers[column_starts], a.buffers[column_weights]}.start(left + columns - 1);
    const int x = lesser(begin + lane_index() * pixels, (needed + few_taps - 1) & -pixels);
    const int bottom = __shfl_sync(all_lanes, down.start, warp_lanes - 1) + few_taps;
    int end = __shfl_sync(all_lanes, down.start, 0) + few_taps;
    int fetched = end - few_taps;
    fetch_first(a, source, x, fetched);
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      const int next_start = __shfl_sync(all_lanes, down.start, lesser(row + 1, rows - 1));
      Real weights[few_taps];
      UNROLLED(tap, few_taps) weights[tap] = __shfl_sync(all_lanes, down.weights[tap], row);
#pragma unroll 1
      while (fetched < end) {
        take_row(a, x, fetched);
        if (++fetched == end) fetched = greater(end, next_start);
        source.fetch(a, x, fetched, next_start <= end && fetched + prefetched_rows < bottom ? prefetched_rows : 0);
      }
      end = next_start + few_taps;
      sum_columns(weights, line);
      __syncwarp();
      sum_row(a, line, left, columns, top + row);
      __syncwarp();
    }
  }

  static INLINE void run(const Arguments& a) {
    ResampleStrip strip;
    strip.source.begin(a, item_of(a));
    strip.last.begin(a, item_of(a));
    int left = blockIdx.x * a.frame.strip_columns;
    const int right = lesser<int>(left + a.frame.strip_columns, a.frame.width);
    // The launch chooses strips that usually fit at once.
#pragma unroll 1
    while (left < right) {
      const int begin = Axis<Real>{a.buffers[column_starts], a.buffers[column_weights]}.start(left) & -pixels;
      const int columns = strip.load_columns(a, left, right, begin);
#pragma unroll 1
      for (int top = blockIdx.y * a.frame.band_rows; top < a.frame.height; top += a.frame.grid_rows * a.frame.band_rows)
        strip.slide(a, left, columns, begin, top);
      left += columns;
    }
  }
};
