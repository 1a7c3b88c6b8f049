// A warp walks down a strip of scores, `rows` at a time. The windows' sums slide down with it, as products with a
// template of ones. The definitions also give `channels`, `threads`, `chunks`, the step between scores as `packed`, and
// whether there can be `paired_stores` or `joined_stores`.

constexpr int chunk_columns = MatchBands::chunk_columns;
constexpr int rows = MatchBands::block_rows;
constexpr int group_rows = MatchBands::group_rows;
constexpr int strip_columns = MatchBands::strip_columns;
/// How many of the template's rows one stage serves.
constexpr int piece_rows = 16;
/// An odd number of half lines, so that filling them meets no bank twice.
constexpr int line_vectors = (strip_columns / sizeof(uint4) + chunks + 3) / 8 * 8 + 4;

/// Unless it is `inside`, the source counts as zeros. The copy is done after `wait_for_copies`.
INLINE void start_copy(uint4* to, const uint4* from, bool inside) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(static_cast<u32>(__cvta_generic_to_shared(to))), "l"(__cvta_generic_to_global(from)),
                 "r"(inside ? 16 : 0));
#else
  *to = inside ? read_only(from) : uint4{};
#endif
}

INLINE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
  __syncwarp();
}

/// Some rows of a warp's strip, in shared memory, with zeros outside the image.
struct Stage {
  static constexpr int row_lanes = 4;
  static constexpr int rows_at_once = warp_lanes / row_lanes;
  uint4 (*lines)[line_vectors];
  const BufferArgument& image;
  const char* plane;
  int left;

  /// Starts to copy `Count` rows from `top` to `line`.
  template <int Count>
  INLINE void fill(int line, int top) const {
    const int lane = threadIdx.x % warp_lanes;
    const int x = left + lane % row_lanes * sizeof(uint4);
    __syncwarp();
    UNROLLED(turn, Count / rows_at_once) {
      const int row = turn * rows_at_once + lane / row_lanes;
      const auto* first = global<uint4>(plus_product(__cvta_generic_to_global(plane) + x, top + row, image.row));
      const u32 width = static_cast<u32>(top + row) < image.height ? image.width : 0;
      UNROLLED(k, line_vectors / row_lanes) {
        const int vector = k * row_lanes + lane % row_lanes;
        const bool wanted = vector < strip_columns / sizeof(uint4) + chunks;
        const bool inside = static_cast<u32>(x + k * row_lanes * sizeof(uint4)) < width;
        if (wanted) start_copy(&lines[line + row][vector], first + k * row_lanes, inside);
      }
    }
  }
};

/// A lane's word in each line of a stage.
struct LaneWords {
  /// A multiplication wants its two words side by side, and loading one again is quicker than moving it.
  const volatile u32* first;
  INLINE u32 operator[](int line) const { return first[line * line_vectors * 4]; }
};

struct Strip {
  Stage stage;
  /// The lane's word of the first chunk, in the stage's first line.
  const u32* first_word;
  const Weights* table;
  const MatchBands& bands;

  INLINE LaneWords words_from(int chunk, int line) const { return {first_word + (line * line_vectors + chunk) * 4}; }
  INLINE const Weights* weights(int chunk, int pair) const {
    return pixel_of<chunk_columns / 2>(table, pair * (chunks + 1) + chunk);
  }
  INLINE Weights signs(int chunk) const { return read_only(weights(0, bands.pairs()) + chunk * chunk_columns / 2); }

  INLINE Windows windows_from(int top) const {
    Windows windows;
#pragma unroll 1
    for (int first = 0; first < bands.height; first += piece_rows) {
      stage.fill<piece_rows>(0, top + first);
      wait_for_copies();
      const int count = lesser(bands.height - first, piece_rows);
#pragma unroll 1
      for (int chunk = 0; chunk < chunks; ++chunk) {
        const Weights ones = signs(chunk);
#pragma unroll 2
        for (int line = 0; line < count; line += 2) {
          const LaneWords words = words_from(chunk, line);
          windows.add({ones.x, ones.y, ones.x, ones.y}, words[0], line + 1 < count ? words[1] : 0);
        }
      }
    }
    return windows;
  }

  INLINE void add_products(Fragment (&products)[rows], int top) const {
#pragma unroll 1
    for (int first = 0; first < bands.height; first += group_rows) {
      const int line = first % piece_rows;
      if (line == 0) stage.fill<rows + piece_rows>(0, top + first);
      wait_for_copies();
#pragma unroll 1
      for (int chunk = 0; chunk < chunks; ++chunk) {
        Weights group[group_rows / 2];
        UNROLLED(pair, group_rows / 2)
        group[pair] = read_only(weights(chunk, first / 2) + pair * (chunks + 1) * chunk_columns / 2);
        const LaneWords words = words_from(chunk, line);
        // In the order of the image's rows, so that few are in registers at once.
        UNROLLED(row, rows + group_rows - 2) {
          const u32 upper = words[row];
          const u32 lower = words[row + 1];
          UNROLLED(pair, group_rows / 2) {
            const int k = row - 2 * pair;
            if (k >= 0 && k < rows) products[k].add(group[pair], upper, lower);
          }
        }
      }
    }
  }

  /// After the products: stages the rows that leave the windows and those that enter, and gives the latter's line.
  INLINE int stage_ends(int top) const {
    if (bands.height <= piece_rows) return bands.height;
    stage.fill<rows>(0, top);
    stage.fill<rows>(rows, top + bands.height);
    wait_for_copies();
    return rows;
  }

  INLINE void slide(Windows& windows, int entering, int row) const {
#pragma unroll(chunks <= 3 ? chunks : 1)
    for (int chunk = 0; chunk < chunks; ++chunk)
      windows.add(signs(chunk), words_from(chunk, entering)[row], words_from(chunk, 0)[row]);
  }
};

/// `count` of the scores from `first` on lie in the row.
INLINE void store_pair(f32* first, int count, float2 pair) {
  if constexpr (paired_stores) {
    if (count > 0) *reinterpret_cast<float2*>(first) = pair;
  } else {
    if (count > 0) first[0] = pair.x;
    if (count > 1) first[packed] = pair.y;
  }
}

/// For a block whose warps have the channels of one strip, of which `count` scores lie in the row. A store that leaves
/// gaps takes the cache much longer than one that does not.
INLINE void store_joined(f32* row, int count, int place, const float2 (&pairs)[2], int turn) {
  __shared__ f32 exchange[2][strip_columns * channels];
  f32* own = &exchange[turn % 2][place * channels + threadIdx.x / warp_lanes];
  UNROLLED(half, 2) {
    own[half * strip_columns / 2 * channels] = pairs[half].x;
    own[(half * strip_columns / 2 + 1) * channels] = pairs[half].y;
  }
  __syncthreads();
  UNROLLED(k, strip_columns / warp_lanes) {
    const int index = k * threads + threadIdx.x;
    if (index < lesser(count, strip_columns) * channels) row[index] = exchange[turn % 2][index];
  }
}

/// As many as leave each thread the registers that it needs.
constexpr int resident_blocks = 12 * warp_lanes / threads;

/// Neighbouring warps take the channels of a strip, so that their scores meet in the cache.
extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    match_bytes(BufferArgument image, BufferArgument scores, MatchBands bands, const Weights* tables,
                const Sums<u32>* sums, int templates, int band_rows, u32 strips, u32 band_count, u32 warps) {
  __shared__ uint4 lines[threads / warp_lanes][rows + piece_rows][line_vectors];
  const int lane = threadIdx.x % warp_lanes;
  // The shuffle tells the compiler that the lanes agree.
  u32 item = __shfl_sync(all_lanes, blockIdx.x * (threads / warp_lanes) + threadIdx.x / warp_lanes, 0);
  if (item >= warps) return;
  const int channel = item % channels;
  const int left = item / channels % strips * strip_columns;
  const int top = item / channels / strips % band_count * band_rows;
  item = item / channels / strips / band_count;
  const int bottom = lesser(top + band_rows, scores.height);
  const u32 pattern = (templates == 1 ? 0 : item) * channels + channel;

  const int warp = threadIdx.x / warp_lanes;
  const int start = bands.left + left;
  const Stage stage{lines[warp], image, plane_of(image, item, channel), start & -chunk_columns};
  // Stretch n lies so that a lane's two columns of the product are half a strip apart.
  const int stretch = lane / 8 + lane / 4 % 2 * 4;
  const Strip strip{stage, &lines[warp][0][stretch].x + (start - stage.left) / 4 + lane % 4,
                    tables + i64{pattern} * bands.entries() + chunk_columns / 2 + lane % 4 * 2 - lane / 4, bands};
  const Sums<u32> own = sums[pattern];
  const u32 area = bands.width * bands.height;
  const int x = left + lane % 4 * chunk_columns + lane / 4 * 2;
  char* row = reinterpret_cast<char*>(row_of<f32>(scores, item, top, joined_stores ? 0 : channel) +
                                      i64{joined_stores ? left : x} * packed);

  Windows windows;
  if (scoring.needs_windows()) windows = strip.windows_from(bands.top + top);
#pragma unroll 1
  for (int y = top; y < bottom; y += rows) {
    Fragment products[rows];
    strip.add_products(products, bands.top + y);
    const int entering = strip.stage_ends(bands.top + y);
    UNROLLED(k, rows) {
      const int end = y + k < bottom ? scores.width : 0;
      float2 pairs[2];
      UNROLLED(half, 2) {
        const auto score = [&](int i) {
          return Scoring(scoring)(products[k].sum[i][half], windows.at(i, half), own, area);
        };
        const int offset = half * strip_columns / 2;
        pairs[half] = {score(0), score(1)};
        if (!joined_stores) store_pair(reinterpret_cast<f32*>(row) + offset * packed, end - x - offset, pairs[half]);
      }
      if constexpr (joined_stores) store_joined(reinterpret_cast<f32*>(row), end - left, x - left, pairs, k);
      row += scores.row;
      strip.slide(windows, entering, k);
    }
  }
}
