// The map and loop skeletons. A thread computes a run of pixels, in several rows or along one long row.
// Warps stay whole, so that they can store together: lanes past the row's end compute but keep nothing.

template <class Stage>
struct Map {
  static constexpr int pixels = Stage::pixels;
  Stage stage;

  INLINE void begin(const Arguments& a, int item) { stage.begin(a, item); }
  INLINE void compute(const Arguments& a, Column x, int y, int count) {
    int none;
    stage.fetch(a, x, y);
    if constexpr (Stage::has_interior) {
      if (__all_sync(all_lanes, stage.is_interior(a, x, y)))
        return stage.template compute<true>(a, x, y, none, none, count);
    }
    stage.compute(a, x, y, none, none, count);
  }
  INLINE void end(const Arguments& a) { stage.end(a); }
};

template <class First, class Body, class Last>
struct Loop {
  static constexpr int pixels = Last::pixels;
  First first;
  Body body;
  Last last;

  INLINE void begin(const Arguments& a, int item) {
    first.begin(a, item);
    body.begin(a, item);
    last.begin(a, item);
  }
  INLINE void compute(const Arguments& a, Column x, int y, int count) {
    typename Body::Output state[Body::outputs][pixels];
    first.fetch(a, x, y);
    first.compute(a, x, y, state, state, 0);
#pragma unroll 1
    for (body.outer = 0; body.outer < a.params[outer_repeats].i32; ++body.outer) {
#pragma unroll 1
      for (body.inner = 0; body.inner < a.params[inner_repeats].i32; ++body.inner) {
        body.fetch(a, x, y);
        body.compute(a, x, y, state, state, 0);
      }
    }
    last.fetch(a, x, y);
    last.compute(a, x, y, state, state, count);
  }
  INLINE void end(const Arguments& a) { last.end(a); }
};

template <class Work>
INLINE void run_map(const Arguments& a) {
  constexpr int pixels = Work::pixels;
  Work work;
  work.begin(a, item_of(a));
  const Column width = a.frame.width;
  const Column first = (static_cast<Column>(blockIdx.x) * blockDim.x + threadIdx.x) * pixels;
  constexpr int row_lanes = block_columns != 0 ? block_columns : warp_lanes;
  const auto warp_has_pixels = [&](Column x) { return x - lane_index() % row_lanes * pixels < width; };
  const auto count_at = [&](Column x) { return not_negative(lesser<Column>(width - x, pixels)); };
  if constexpr (one_row) {
#pragma unroll 1
    for (Column x = first; warp_has_pixels(x); x += static_cast<Column>(a.frame.grid_columns) * threads * pixels) {
      work.compute(a, x, 0, count_at(x));
    }
  } else if (warp_has_pixels(first)) {
    const int below_first_lane = lane_index() / row_lanes;
#pragma unroll 1
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y - below_first_lane < a.frame.height;
         y += a.frame.grid_rows * blockDim.y) {
      const bool inside = block_columns == 0 || y < a.frame.height;
      work.compute(a, first, inside ? y : a.frame.height - 1, inside ? count_at(first) : 0);
    }
  }
  work.end(a);
}
