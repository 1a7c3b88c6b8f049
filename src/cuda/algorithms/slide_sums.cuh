// Exact sums over a rectangle in one pass: running totals down the columns, and differences of prefixes along a row.
// The totals may wrap, since each window's own sum fits.

using Totals = u32[channels][strip_run];

/// Adds an element to `total`, or subtracts it, in one instruction.
INLINE u32 with_element(u32 total, const Row& row, int index, int sign) {
  const u32 word = row.word[index / Row::per_word];
  const u32 weights = static_cast<u32>(sign & 0xff) << 8 * (index % Row::per_word);
  if constexpr (sizeof(Element) == 1 && is_signed) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(word), "r"(weights));
  } else if constexpr (sizeof(Element) == 1) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(word), "r"(weights));
  } else if constexpr (is_signed) {
    asm("dp2a.lo.s32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(word), "r"(weights));
  } else {
    asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(total) : "r"(word), "r"(weights));
  }
  return total;
}

INLINE void add_row(Totals& totals, const Row& row, int sign) {
  UNROLLED(i, strip_run) UNROLLED(c, channels) totals[c][i] = with_element(totals[c][i], row, i * channels + c, sign);
}

/// Replaces each value by the sum of all before it in the strip.
INLINE void take_prefixes(u32 (&values)[strip_run]) {
  u32 own = 0;
  UNROLLED(i, strip_run) own += values[i];
  u32 through = own;
  UNROLLED(round, 5) {
    const u32 earlier = __shfl_up_sync(all_lanes, through, 1 << round);
    if (threadIdx.x >= 1 << round) through += earlier;
  }
  u32 before = through - own;
  UNROLLED(i, strip_run) {
    const u32 value = values[i];
    values[i] = before;
    before += value;
  }
}

/// Signed sums are raised to be positive. The offset is even, so ties round as before.
constexpr u32 mean_offset = is_signed ? 1u << (8 * sizeof(Element) - 1) : 0;

INLINE void slide_along(const Strip& strip, const StripLayout& layout, int channel, const u32 (&totals)[strip_run],
                        u32 (&results)[strip_run]) {
  const Extents& window = layout.window;
  const u32 area = window.area();
  const u32 bias = slide == Slide::mean ? area * mean_offset + area / 2 : 0;
  u32 sums[strip_run];
  UNROLLED(i, strip_run) sums[i] = totals[i];
  strip.apply_border(sums, has_colour ? strip.colour.get(channel) * window.height() : 0);
  take_prefixes(sums);
  strip.publish(sums);
  UNROLLED(i, strip_run) {
    sums[i] =
        strip.published(layout.halo + window.right + 1 + i) - strip.published(layout.halo - window.left + i) + bias;
    results[i] = slide == Slide::mean ? __umulhi(sums[i], layout.multiplier) >> layout.shift : sums[i];
  }
  if (slide != Slide::mean) return;
  if (area % 2 == 0) UNROLLED(i, strip_run) results[i] &= results[i] * area == sums[i] ? ~1u : ~0u;
  UNROLLED(i, strip_run) results[i] -= mean_offset;
}

extern "C" __global__ void __launch_bounds__(warp_lanes, 1)
    slide_strips(const __grid_constant__ BufferArgument in, const __grid_constant__ BufferArgument colour,
                 const __grid_constant__ BufferArgument out, const __grid_constant__ StripLayout layout) {
  constexpr int prefetched_rows = 4;
  const Strip strip(in, colour, out, layout);
  const int above = layout.window.above;
  const int below = layout.window.below;

  // The totals start as those of the row above the band.
  Totals totals = {};
#pragma unroll 1
  for (int y = strip.top - above - 1; y < strip.top + below; y += batch_rows) {
    Fetched rows[batch_rows];
    UNROLLED(k, batch_rows) rows[k] = strip.fetch(y + k);
    UNROLLED(k, batch_rows) if (y + k < strip.top + below) add_row(totals, strip.row(rows[k]), 1);
  }
  // The longest runs leave no registers for the next rows, which then wait in the cache.
  constexpr bool fetches_early = Row::words <= 24;
  Fetched entering;
  Fetched leaving;
  const auto fetch_for = [&](int y) {
    entering = strip.fetch(y + below);
    leaving = strip.fetch(y - above - 1);
  };
  if (fetches_early) fetch_for(strip.top);
#pragma unroll 1
  for (int y = strip.top; y < strip.bottom; ++y) {
    if (!fetches_early) fetch_for(y);
    add_row(totals, strip.row(entering), 1);
    add_row(totals, strip.row(leaving), -1);
    if (fetches_early) fetch_for(y + 1);
    strip.prefetch(y + below + prefetched_rows);
    Totals sums;
    UNROLLED(c, channels) slide_along(strip, layout, c, totals[c], sums[c]);
    Strip::Results results;
    UNROLLED(i, strip_run) UNROLLED(c, channels) {
      results.put(i * channels + c, static_cast<Result>(static_cast<int>(sums[c][i])));
    }
    strip.store(y, results);
  }
}
