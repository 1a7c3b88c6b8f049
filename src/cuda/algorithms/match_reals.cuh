// A block scores a tile, and each of its threads a column of `rows`. The definitions also give `Real`, the template's
// `width` and `height`, `measure`, `normalized`, `warps`, and whether the tile's pixels are `staged`.
using namespace onepass::algorithms;

constexpr int tile_width = warp_lanes + width - 1;
constexpr int tile_height = warps * rows + height - 1;

extern "C" __global__ void __launch_bounds__(warps* warp_lanes)
    match_reals(Match<Real, Real> match, Plane<f64> listed, u32 tiles_across, u32 tiles_down) {
  __shared__ f64 weights[width * height];
  __shared__ f64 tile[staged ? tile_height : 1][tile_width];
  const int left = blockIdx.x % tiles_across * warp_lanes;
  const int top = blockIdx.x / tiles_across % tiles_down * warps * rows;
  const int item = blockIdx.x / tiles_across / tiles_down;
  match.scoring = {measure, normalized};
  for (int k = thread_index(); k < width * height; k += warps * warp_lanes) weights[k] = listed(k, item);
  if constexpr (staged) {
#pragma unroll 1
    for (int x = threadIdx.x; x < tile_width; x += warp_lanes) {
      const int column = left + x - match.left;
      const int first = top + threadIdx.y - match.top;
      const char* pixel = reinterpret_cast<const char*>(&match.image(column, first, item));
      constexpr int turns = (tile_height + warps - 1) / warps;
      Real pixels[turns];
      UNROLLED(k, turns) {
        pixels[k] =
            match.image.contains(column, first + k * warps) ? read_only(reinterpret_cast<const Real*>(pixel)) : 0;
        pixel += warps * match.image.row_stride;
      }
      UNROLLED(k, turns) {
        const int y = threadIdx.y + k * warps;
        if (k + 1 < turns || y < tile_height) tile[y][x] = pixels[k];
      }
    }
  }
  __syncthreads();
  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y * rows;
  if (y >= match.scores.height) return;
  const f64* corner = &tile[staged ? threadIdx.y * rows : 0][threadIdx.x];
  DirectSums<Real, f64, rows> sums{};
  sums.add_up(width, height, weights, match.scoring, [&](int across, int down, f64& pixel) {
    pixel = staged ? corner[down * tile_width + across] : match.pixel(x + across, y + down, item);
  });
  UNROLLED(k, rows) match.put(x, y + k, item, sums.products[k], {sums.values[k], sums.squares[k]});
}
