// The window skeleton. A warp slides down a strip of the image with each window's rows in registers, and takes
// neighbouring columns from the lanes beside it. Its outer lanes only feed the others.

/// The first stage, which applies the border itself. It fetches a row ahead, so the load runs behind the windows' work.
/// One load a warp is too few to keep memory busy, so it also has later rows of its band brought into the cache.
template <class Stage>
struct Source {
  static constexpr int pixels = Stage::pixels;
  static constexpr int channels = Stage::outputs;
  using Output = typename Stage::Output;
  Stage stage;
  Output out[channels][pixels];
  int end;

  INLINE void start(const Arguments& a, int item, int x, int y, int bottom) {
    end = bottom;
    stage.begin(a, item);
    stage.fetch(a, x, y);
  }
  INLINE void provide(const Arguments& a, int x, int y) {
    stage.compute(a, x, y, out, out, 0);
    stage.fetch(a, x, y + 1, y + 1 + prefetched_rows < end ? prefetched_rows : 0);
  }
};

template <class Upstream, class Stage>
struct Window {
  static constexpr int pixels = Stage::pixels;
  static constexpr int channels = Stage::outputs;
  using Output = typename Stage::Output;
  Upstream upstream;
  Stage stage;
  Output out[channels][pixels];
  /// The row that the next step yields. It starts early by the window's height, to fill the registers.
  int row;

  INLINE void start(const Arguments& a, int item, int x, int y, int bottom) {
    const int first = clamp_index(y, a.frame.height);
    stage.begin(a, item);
    row = first - Stage::above - Stage::below;
    upstream.start(a, item, x, first - Stage::above, bottom + Stage::below);
  }

  INLINE void step(const Arguments& a, int x, int count) {
    stage.fetch(a, x, row);
    upstream.provide(a, x, row + Stage::below);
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
  INLINE void provide(const Arguments& a, int x, int y) {
    const int wanted = clamp_index(y, a.frame.height);
#pragma unroll 1
    while (row <= wanted) step(a, x, 0);
    const int warp_x = x - lane_index() * pixels;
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

template <class Windows>
INLINE void run_windows(const Arguments& a) {
  constexpr int pixels = Windows::pixels;
  const int width = a.frame.width;
  static_assert(threads == warp_lanes, "only then does the compiler know that the warp shares its rows");
  const u32 warp = blockIdx.x;
  const int x = (static_cast<int>(warp % a.frame.strips) * storing_lanes + lane_index() - left_lanes) * pixels;
  const int top = warp / a.frame.strips * a.frame.band_rows;
  const int bottom = lesser(top + a.frame.band_rows, a.frame.height);
  const bool stores = lane_index() >= left_lanes && lane_index() < left_lanes + storing_lanes;
  const int count = stores ? not_negative(lesser(width - x, pixels)) : 0;

  Windows windows{};
  windows.start(a, item_of(a), x, top, bottom);
#pragma unroll 1
  while (windows.row < bottom) windows.step(a, x, windows.row >= top ? count : 0);
  windows.stage.end(a);
}
