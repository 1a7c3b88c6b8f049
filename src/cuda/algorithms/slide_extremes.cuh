// The greatest or least value over a rectangle in one pass. Values sit in the two 16-bit halves of a word; a byte takes
// the top of its half, so what lies under it never matters. Down the columns a band is one segment of van Herk's
// method. Along the rows, two at a time, runs double in length, and two that overlap make a window.

INLINE u32 better(u32 a, u32 b) {
  if constexpr (slide == Slide::greatest) return is_signed ? __vmaxs2(a, b) : __vmaxu2(a, b);
  return is_signed ? __vmins2(a, b) : __vminu2(a, b);
}

constexpr bool has_bytes = sizeof(Element) == 1;

/// A run spread over halves. Bytes take two parts: the odd ones, then the even ones.
struct Halves {
  u32 part[has_bytes ? 2 : 1][Row::words];

  INLINE explicit Halves(const Row& row) {
    UNROLLED(p, has_bytes ? 2 : 1) UNROLLED(k, Row::words) part[p][k] = row.word[k] << 8 * p;
  }
  INLINE void take(const Halves& other) {
    UNROLLED(p, has_bytes ? 2 : 1) UNROLLED(k, Row::words) part[p][k] = better(part[p][k], other.part[p][k]);
  }
  INLINE u32 packed(int k) const {
    return has_bytes ? __byte_perm(part[0][k], part[has_bytes][k], 0x3715) : part[0][k];
  }

  /// One element of this row and of the next.
  INLINE u32 paired_with(const Halves& next, int index) const {
    const int p = has_bytes && index % 2 == 0;
    const int k = index / Row::per_word;
    return __byte_perm(part[p][k], next.part[p][k], 2 * (index % Row::per_word) < Row::per_word ? 0x5410 : 0x7632);
  }
};

/// A lane's suffixes, a row of the band after another.
class Suffixes {
 public:
  INLINE void put(int row, const Halves& halves) const {
    UNROLLED(v, vectors) UNROLLED(w, 4) at(row, v).word[w] = halves.packed(4 * v + w);
  }
  INLINE Halves get(int row) const {
    Row run;
    UNROLLED(v, vectors) UNROLLED(w, 4) run.word[4 * v + w] = at(row, v).word[w];
    return Halves(run);
  }

 private:
  static constexpr int vectors = Row::words / 4;
  static INLINE Words<16>& at(int row, int v) {
    extern __shared__ Words<16> suffixes[];
    return suffixes[(row * vectors + v) * warp_lanes + threadIdx.x];
  }
};

template <int Length>
INLINE void double_within_runs(u32 (&pairs)[strip_run], int width) {
  if (2 * Length > width) return;
  u32 next[Length];
  UNROLLED(i, Length) next[i] = __shfl_down_sync(all_lanes, pairs[i], 1);
  UNROLLED(i, strip_run) {
    pairs[i] = better(pairs[i], i + Length < strip_run ? pairs[(i + Length) % strip_run] : next[i % Length]);
  }
  if constexpr (2 * Length < strip_run) double_within_runs<2 * Length>(pairs, width);
}

INLINE void slide_along(const Strip& strip, const StripLayout& layout, u32 (&pairs)[strip_run]) {
  const int width = layout.window.width();
  double_within_runs<1>(pairs, width);
#pragma unroll 1
  for (int lanes = 1; 2 * lanes * strip_run <= width; lanes *= 2) {
    UNROLLED(i, strip_run) pairs[i] = better(pairs[i], __shfl_down_sync(all_lanes, pairs[i], lanes));
  }
  strip.publish(pairs);
  const int first = layout.halo - layout.window.left;
  const int second = first + width - (1 << (31 - __clz(width)));
  UNROLLED(i, strip_run) pairs[i] = better(strip.published(first + i), strip.published(second + i));
}

INLINE void unpair(const u32 (&pairs)[channels][strip_run], Strip::Results& upper, Strip::Results& lower) {
  const auto pair = [&](int index) { return pairs[index % channels][index / channels]; };
  const auto two = [&](int index) { return __byte_perm(pair(index), pair(index + 1), 0x7351); };
  UNROLLED(k, Row::words) {
    const u32 first = has_bytes ? two(k * Row::per_word) : pair(k * Row::per_word);
    const u32 second = has_bytes ? two((k + 1) * Row::per_word - 2) : pair((k + 1) * Row::per_word - 1);
    upper.word[k] = __byte_perm(first, second, 0x5410);
    lower.word[k] = __byte_perm(first, second, 0x7632);
  }
}

extern "C" __global__ void __launch_bounds__(warp_lanes, 1)
    slide_strips(const __grid_constant__ BufferArgument in, const __grid_constant__ BufferArgument colour,
                 const __grid_constant__ BufferArgument out, const __grid_constant__ StripLayout layout) {
  const Strip strip(in, colour, out, layout);
  const Suffixes suffixes;
  const int rows = strip.bottom - strip.top;
  const int first = strip.top - layout.window.above;
  const int shared = strip.top + layout.window.below;

  // Every window of the band has the row `shared`. A row may be taken twice, which changes nothing.
  Fetched entering[2] = {strip.fetch(shared), strip.fetch(shared + 1)};
  Halves prefix(strip.row(entering[0]));
  Halves suffix = prefix;
  if (shared - first < rows) suffixes.put(shared - first, suffix);
#pragma unroll 1
  for (int y = shared - 1; y >= first; y -= batch_rows) {
    Fetched fetched[batch_rows];
    UNROLLED(k, batch_rows) fetched[k] = strip.fetch(greater(y - k, first));
    UNROLLED(k, batch_rows) {
      suffix.take(Halves(strip.row(fetched[k])));
      if (static_cast<u32>(y - k - first) < rows) suffixes.put(y - k - first, suffix);
    }
  }

#pragma unroll 1
  for (int row = 0; row < rows; row += 2) {
    Halves windows[2] = {suffixes.get(row), suffixes.get(lesser(row + 1, rows - 1))};
    UNROLLED(k, 2) {
      prefix.take(Halves(strip.row(entering[k])));
      windows[k].take(prefix);
      entering[k] = strip.fetch(shared + row + 2 + k);
    }
    u32 pairs[channels][strip_run];
    UNROLLED(c, channels) {
      UNROLLED(i, strip_run) pairs[c][i] = windows[0].paired_with(windows[1], i * channels + c);
      strip.apply_border(pairs[c], has_colour ? Halves(strip.colour).paired_with(Halves(strip.colour), c) : 0);
      slide_along(strip, layout, pairs[c]);
    }
    Strip::Results results[2];
    unpair(pairs, results[0], results[1]);
    UNROLLED(k, 2) if (row + k < rows) strip.store(strip.top + row + k, results[k]);
  }
}
