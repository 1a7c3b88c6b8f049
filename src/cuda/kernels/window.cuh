// The window skeleton. A warp slides down a strip of the image with each window's rows in registers, and takes
// neighbouring columns from the lanes beside it. Its outer lanes only feed the others.

template <int Pixels>
INLINE int first_column() {
  return (static_cast<int>(blockIdx.x) * storing_lanes - left_lanes) * Pixels;
}

/// The first stage, which applies the border itself. It fetches a row ahead, so the load runs behind the windows' work.
template <class Stage>
struct Source {
  static constexpr int pixels = Stage::pixels;
  static constexpr int channels = Stage::outputs;
  static constexpr int lead = 0;
  static constexpr bool has_border = true;
  using Output = typename Stage::Output;
  Stage stage;
  Output out[channels][pixels];
  int end;

  INLINE void start(const Arguments& a, int item, int x, int y, int bottom) {
    end = bottom;
    stage.begin(a, item);
    fetch_first(a, stage, x, y);
  }
  template <bool Inside>
  INLINE void provide(const Arguments& a, int x, int y) {
    stage.compute(a, x, y, out, out, 0);
    // Rows past the band cost memory's time, and the test for them instructions, which are what limits one channel.
    const bool prefetches = prefetched_rows != 0 && (channels == 1 || y + 1 + prefetched_rows < end);
    stage.fetch(a, x, y + 1, prefetches ? prefetched_rows : no_prefetch);
  }
};

template <class Upstream, class Stage>
struct Window {
  static constexpr int pixels = Stage::pixels;
  static constexpr int channels = Stage::outputs;
  /// The steps that fill the registers of this window and those before it.
  static constexpr int lead = Stage::above + Stage::below + Upstream::lead;
  static constexpr bool has_border = false;
  using Output = typename Stage::Output;
  Upstream upstream;
  Stage stage;
  Output out[channels][pixels];
  /// The row that the next step yields.
  int row;

  INLINE void start(const Arguments& a, int item, int x, int y, int bottom) {
    stage.begin(a, item);
    row = y - lead;
    const int top = y - Stage::above;
    upstream.start(a, item, x, Upstream::has_border || top >= 0 ? top : 0, bottom + Stage::below);
  }

  /// `Inside` says that no border between windows is near.
  template <bool Inside>
  INLINE void step(const Arguments& a, int x, int count) {
    stage.fetch(a, x, row);
    upstream.template provide<Inside>(a, x, row + Stage::below);
    typename Upstream::Output in[Upstream::channels][Stage::left + pixels + Stage::right];
    UNROLLED(c, Upstream::channels) {
      UNROLLED(k, Stage::left + pixels + Stage::right) {
        const int column = k - Stage::left;
        const int lanes = column < 0 ? (column + 1) / pixels - 1 : column / pixels;
        const auto own = upstream.out[c][column - lanes * pixels];
        in[c][k] = lanes < 0   ? __shfl_up_sync(all_lanes, own, -lanes)
                   : lanes > 0 ? __shfl_down_sync(all_lanes, own, lanes)
                               : own;
      }
    }
    stage.compute(a, x, row, in, out, count);
    ++row;
  }

  /// For a later window. Past the top or bottom, the edge row simply stays in `out`.
  template <bool Inside>
  INLINE void provide(const Arguments& a, int x, int y) {
    if (Inside || row <= 0 || (row <= y && row < a.frame.height)) step<Inside>(a, x, 0);
    if (Inside) return;
    const int warp_x = first_column<pixels>();
    const int last = static_cast<int>(a.frame.width) - 1 - warp_x;
    if (__builtin_expect(warp_x < 0 || last < warp_lanes * pixels - 1, false)) replicate_columns(-warp_x, last);
  }

  /// `first` and `last` are the image's edges, counted from the warp's first column.
  INLINE void replicate_columns(int first, int last) {
    const int own = lane_index() * pixels;
    UNROLLED(c, channels) {
      Output edge = out[c][0];
      UNROLLED(i, pixels) edge = own + i <= last ? out[c][i] : edge;
      const Output left = __shfl_sync(all_lanes, out[c][0], first / pixels);
      const Output right = __shfl_sync(all_lanes, edge, last / pixels);
      UNROLLED(i, pixels) out[c][i] = own < first ? left : own + i > last ? right : out[c][i];
    }
  }
};

template <bool Inside, class Windows>
INLINE void slide(const Arguments& a, Windows& windows, int x, int top, int bottom, int count) {
#pragma unroll 1
  do {
    UNROLLED(k, unrolled_rows)
    windows.template step<Inside>(a, x, windows.row >= top && windows.row < bottom ? count : 0);
  } while (windows.row < bottom);
}

template <class Windows>
INLINE void run_windows(const Arguments& a) {
  constexpr int pixels = Windows::pixels;
  const int width = a.frame.width;
  static_assert(threads == warp_lanes, "only then does the compiler know that the warp shares its rows");
  const int left = first_column<pixels>();
  const int x = left + lane_index() * pixels;
  const int top = blockIdx.y * a.frame.band_rows & -unrolled_rows;
  const int bottom = lesser(top + a.frame.band_rows, a.frame.height);
  const bool stores = lane_index() >= left_lanes && lane_index() < left_lanes + storing_lanes;
  const int count = stores ? not_negative(lesser(width - x, pixels)) : 0;

  Windows windows{};
  windows.start(a, item_of(a), x, top, bottom);
  // A window that may have to wait for the next keeps the compiler from updating its registers in place.
  constexpr bool nested = !decltype(windows.upstream)::has_border;
  if (nested && left >= 0 && left + warp_lanes * pixels <= width && top >= Windows::lead &&
      bottom + Windows::lead <= a.frame.height) {
    slide<nested>(a, windows, x, top, bottom, count);
  } else {
    slide<false>(a, windows, x, top, bottom, count);
  }
  windows.stage.end(a);
}
