// The map and loop skeletons. A thread computes a run of pixels, in several rows or along one long row.
// `whole_warps` can store together: their lanes past the row's end compute but keep nothing.

template <class Stage>
struct Map {
  static constexpr int pixels = Stage::pixels;
  Stage stage;

  INLINE void begin(const Arguments& a, int item) { stage.begin(a, item); }
  INLINE void compute(const Arguments& a, Column x, int y, int count) {
    int none;
    stage.fetch(a, x, y);
    if constexpr (Stage::has_interior) {
      const bool is_interior = stage.is_interior(a, x, y);
      if (whole_warps ? __all_sync(all_lanes, is_interior) : is_interior)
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
  const auto first_in = [](u32 block) -> Column {
    return (static_cast<Column>(block) * blockDim.x + threadIdx.x) * pixels;
  };
  constexpr int row_lanes = block_columns != 0 ? block_columns : warp_lanes;
  const auto takes_part = [&](Column x) { return x - (whole_warps ? lane_index() % row_lanes * pixels : 0) < width; };
  const auto count_at = [&](Column x) { return whole_warps ? not_negative(lesser<Column>(width - x, pixels)) : 1; };
  if constexpr (one_row) {
#pragma unroll 1
    for (Column x = first_in(blockIdx.x); takes_part(x);
         x += static_cast<Column>(a.frame.grid_columns) * threads * pixels) {
      work.compute(a, x, 0, count_at(x));
    }
  } else if (rotates || takes_part(first_in(blockIdx.x))) {
    const int below_first_lane = lane_index() / row_lanes;
    u32 block = blockIdx.x;
#pragma unroll 1
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y - below_first_lane < a.frame.height;
         y += a.frame.grid_rows * blockDim.y) {
      const Column x = first_in(block);
      const bool inside = block_columns == 0 || y < a.frame.height;
      if (!rotates || takes_part(x)) work.compute(a, x, inside ? y : a.frame.height - 1, inside ? count_at(x) : 0);
      if (rotates && ++block == a.frame.grid_columns) block = 0;
    }
  }
  work.end(a);
}
