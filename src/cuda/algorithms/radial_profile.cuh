// A thread totals one ring in one band of rows. Neighbouring threads have neighbouring rings, and so read neighbouring
// pixels. The definitions give `In`, `threads`, `channels`, `masked`, and how many planes go `together`, sharing the
// geometry.
using namespace onepass::algorithms;

constexpr int in_flight = 4;

/// From the centre to the nearest of those rows.
INLINE f64 gap_to(const Rings& rings, int top, int last) {
  return top > rings.y ? top - rings.y : last < rings.y ? last - rings.y : 0;
}

/// False only if the ring has no pixel in the band.
INLINE bool band_counts(const Rings& rings, int ring, int band, int height) {
  const int band_rows = ring_band_rows(height);
  return reach_squared(rings, ring + 0.5, gap_to(rings, band * band_rows, (band + 1) * band_rows - 1)) > 0;
}

/// A ring's pixels in a few rows, one after another. Near the top and the bottom a row has many, so lanes that kept to
/// the same row would mostly wait for each other.
class RingWalk {
 public:
  /// With more, the lanes drift apart and their rows crowd out the cache.
  static constexpr int rows = 9;
  using Rows = RingRow[rows][threads];

  INLINE RingWalk(Rows& storage, const Rings& rings, int ring, int top, int bottom, int width)
      : rows_(storage), top_(top) {
#pragma unroll 1
    for (int y = top; y < lesser(top + rows, bottom); ++y) {
      const RingRow row = ring_row(rings, ring, y, width, [](double squared) { return sqrt(squared); });
      rows_[y - top][threadIdx.x] = row;
      if (row.count > 0) waiting_ |= 1 << (y - top);
    }
  }

  INLINE bool done() const { return index_ == row_.count && waiting_ == 0; }
  /// Moves on to the next pixel, or stays at the last and gives false. There must be at least one.
  INLINE bool next(u32& x, u32& y) {
    const bool descends = index_ == row_.count && waiting_ != 0;
    line_ = descends ? __ffs(waiting_) - 1 : line_;
    waiting_ &= descends ? waiting_ - 1 : waiting_;
    index_ = descends ? 0 : index_;
    row_ = rows_[line_][threadIdx.x];
    const bool found = index_ < row_.count;
    index_ += found ? 1 : 0;
    x = row_.column(index_ - 1);
    y = top_ + line_;
    return found;
  }

 private:
  Rows& rows_;
  int top_;
  u32 waiting_ = 0;
  RingRow row_{};
  int line_ = 0;
  int index_ = 0;
};

extern "C" __global__ void __launch_bounds__(threads)
    total_ring_bands(BufferArgument input, BufferArgument mask, Rings rings, int ring_count, i64 planes,
                     RingTotals* partials) {
  __shared__ RingWalk::Rows rows;
  const int band_rows = ring_band_rows(input.height);
  const int top = blockIdx.y * band_rows;
  const int bottom = lesser(top + band_rows, input.height);
  // The rings that just touch a band have the most pixels in it, so those start first.
  const f64 touching = magnitude(gap_to(rings, top, bottom - 1)) * sqrt(rings.by_row / rings.by_radius);
  const int ring =
      (blockIdx.z + static_cast<int>(lesser<f64>(touching, ring_count)) / threads) % gridDim.z * threads + threadIdx.x;
  if (ring >= ring_count || !band_counts(rings, ring, blockIdx.y, input.height)) return;
  const i64 first = i64{blockIdx.x} * together;
  const char* pixels[together];
  const char* masks[together];
  UNROLLED(p, together) {
    const i64 plane = lesser(first + p, planes - 1);
    pixels[p] = plane_of(input, plane / channels, plane % channels);
    masks[p] = plane_of(mask, plane / channels, 0);
  }
  RingTotals totals[together];
  for (int start = top; start < bottom; start += RingWalk::rows) {
    for (RingWalk walk(rows, rings, ring, start, bottom, input.width); !walk.done();) {
      In values[in_flight][together];
      bool counts[in_flight][together];
      UNROLLED(k, in_flight) {
        u32 x;
        u32 y;
        const bool found = walk.next(x, y);
        UNROLLED(p, together) {
          values[k][p] = read_only(reinterpret_cast<const In*>(pixels[p] + (y * input.row + x * input.column)));
          counts[k][p] = (!masked || read_only(masks[p] + (y * mask.row + x * mask.column)) != 0) && found;
        }
      }
      UNROLLED(k, in_flight) UNROLLED(p, together) totals[p].add(decode(values[k][p]), counts[k][p]);
    }
  }
  UNROLLED(p, together) {
    if (first + p < planes) partials[((first + p) * gridDim.y + blockIdx.y) * ring_count + ring] = totals[p];
  }
}

/// Each warp merges one group of bands, and then the first merges those.
extern "C" __global__ void __launch_bounds__(max_ring_groups* warp_lanes, 1)
    merge_ring_bands(const RingTotals* __restrict__ partials, Rings rings, int height, int ring_count, int bands,
                     i64 planes, BufferArgument counts, BufferArgument means, BufferArgument deviations) {
  __shared__ alignas(RingTotals) char storage[max_ring_groups * warp_lanes * sizeof(RingTotals)];
  const auto groups = reinterpret_cast<RingTotals(*)[warp_lanes]>(storage);
  const int ring = blockIdx.x * warp_lanes + threadIdx.x;
  for (i64 plane = blockIdx.z; plane < planes; plane += gridDim.z) {
    RingTotals group;
    UNROLLED(k, ring_group_bands) {
      const int band = threadIdx.y * ring_group_bands + k;
      if (ring < ring_count && band < bands && band_counts(rings, ring, band, height))
        group.merge(partials[(plane * bands + band) * ring_count + ring]);
    }
    __syncthreads();
    groups[threadIdx.y][threadIdx.x] = group;
    __syncthreads();
    if (threadIdx.y != 0 || ring >= ring_count) continue;
    RingTotals totals;
    for (int k = 0; k < blockDim.y; ++k) totals.merge(groups[k][threadIdx.x]);
    const auto store = [&](const BufferArgument& result, auto value) {
      if (result.data != nullptr)
        *element_of<decltype(value), 1, true>(result, plane / channels, 0, ring, plane % channels) = value;
    };
    store(counts, static_cast<i64>(totals.count));
    store(means, totals.mean());
    store(deviations, sqrt(totals.variance()));
  }
}
