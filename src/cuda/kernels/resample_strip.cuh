// The resample skeleton for few taps. A warp slides down a strip with the last source rows in registers, so that each
// is read and converted once. A row of column sums passes through shared memory to the lanes that sum along it.

template <class Source, class Last>
struct ResampleStrip {
  using Real = typename Source::Output;
  static constexpr int channels = Source::outputs;
  static constexpr int pixels = Source::pixels;
  static constexpr int span = warp_lanes * pixels;
  using Line = Real[channels][span];

  /// Where shared memory is the limit, a row's sums start at an even column and read it in pairs, at the cost of a tap.
  static constexpr int group = sizeof(Real) == 4 && channels >= 3 && few_taps >= 4 && few_taps % 2 == 0 ? 2 : 1;
  static constexpr int row_taps = few_taps + group - 1;

  /// The taps of one position from a multiple of `Group` on, with zeros around them.
  template <int Group>
  struct Footprint {
    int start;
    Real weights[few_taps + Group - 1];

    INLINE void load(const Axis<Real>& axis, int position) {
      const int first = axis.start(position);
      start = first & -Group;
      UNROLLED(k, few_taps + Group - 1) {
        const u32 tap = k - (first - start);
        weights[k] = tap < axis.taps() ? axis.weight(position, tap) : 0;
      }
    }
  };

  static INLINE Axis<Real> columns_of(const Arguments& a) {
    return {a.buffers[column_starts], a.buffers[column_weights]};
  }

  Source source;
  Last last;
  /// Source rows, of which the oldest is in slot `oldest`.
  Real ring[few_taps][channels][pixels] = {};
  int oldest = 0;
  /// A lane has every 32nd column of the result, one in each turn.
  Footprint<group> across[pixels];

  /// Turn 0 takes the last columns, however few, so that the others need no test for each lane.
  static INLINE int column_in(int turn, int columns) {
    return (turn == 0 ? (columns - 1) & -warp_lanes : (turn - 1) * warp_lanes) + lane_index();
  }

  /// Gives how many of the columns from `left` on have their taps in the `span` columns from `begin`.
  INLINE int load_columns(const Arguments& a, int left, int right, int begin) {
    int columns = 0;
    UNROLLED(turn, pixels) {
      const int x = left + turn * warp_lanes + lane_index();
      const bool fits = (columns_of(a).start(lesser(x, right - 1)) & -group) + row_taps <= begin + span;
      columns += __popc(__ballot_sync(all_lanes, fits && x < right));
    }
    UNROLLED(turn, pixels) {
      across[turn].load(columns_of(a), left + lesser(column_in(turn, columns), columns - 1));
      across[turn].start -= begin;
    }
    return columns;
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
      UNROLLED(c, channels) {
        const auto* sums =
            static_cast<const Real*>(__builtin_assume_aligned(&line[c][across[k].start], group * sizeof(Real)));
        UNROLLED(tap, row_taps) totals[c][0] = weighted(across[k].weights[tap], sums[tap], totals[c][0]);
      }
      const int own = column_in(k, columns);
      last.compute(a, left + (k > 0 ? own : lesser(own, columns - 1)), y, totals, totals, k > 0 || own < columns);
    }
  }

  /// Lane k holds the footprint of the band's row k.
  INLINE void slide(const Arguments& a, int left, int columns, int begin, int top) {
    __shared__ alignas(16) Line line;
    const int rows = lesser(a.frame.band_rows, a.frame.height - top);
    Footprint<1> down;
    down.load({a.buffers[row_starts], a.buffers[row_weights]}, top + lesser(lane_index(), rows - 1));
    // Lanes whose columns nothing needs repeat the last that is.
    const int needed = columns_of(a).start(left + columns - 1);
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
        source.fetch(a, x, fetched,
                     next_start <= end && fetched + prefetched_rows < bottom ? prefetched_rows : no_prefetch);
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
      const int begin = columns_of(a).start(left) & -pixels;
      const int columns = strip.load_columns(a, left, right, begin);
#pragma unroll 1
      for (int top = blockIdx.y * a.frame.band_rows; top < a.frame.height; top += a.frame.grid_rows * a.frame.band_rows)
        strip.slide(a, left, columns, begin, top);
      left += columns;
    }
  }
};
