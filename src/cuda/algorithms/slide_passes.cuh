// A sliding window of any type and size, in two passes through memory. slide_rules.hpp gives the order of the sums.
// The host defines Total, Result, slide, long_segments, group and held.

INLINE Total combined(Total a, Total b) {
  return slide == Slide::greatest ? greater(a, b) : slide == Slide::least ? lesser(a, b) : static_cast<Total>(a + b);
}

INLINE Total colour_of(const BufferArgument& colour, int item, int channel) {
  return has_colour ? static_cast<Total>(decode(row_of<const Element>(colour, item, 0)[channel])) : 0;
}

/// A thread takes one element's column through one segment. `totals` is dense.
extern "C" __global__ void __launch_bounds__(column_pass_threads)
    slide_down(BufferArgument in, BufferArgument colour, Total* totals, Extents window, u32 planes) {
  __shared__ Total near_suffixes[long_segments ? 1 : short_segment_rows * column_pass_threads];
  const i64 elements = static_cast<i64>(in.width) * channels;
  const int height = window.height();
  const int segment = segment_rows(height);
  u32 index = blockIdx.x;
  const u32 stretch = take_digit(index, (elements + column_pass_threads - 1) / column_pass_threads);
  const i64 element = static_cast<i64>(stretch) * column_pass_threads + threadIdx.x;
  const int first = take_digit(index, (in.height + segment - 1) / segment) * segment;
  if (element >= elements) return;
  Total* out = totals + (static_cast<i64>(index) * in.height + first) * elements + element;
  const int plane = take_digit(index, planes);
  const int rows = lesser(segment, in.height - first);
  const Element* column = row_of<const Element>(in, index, 0, plane) + element;
  const Total outside = colour_of(colour, index, plane + element % channels);
  const auto value = [&](int row) {
    const int y = first - window.above + row;
    const int inside = folded(y, in.height);
    const auto* address = reinterpret_cast<const char*>(column) + static_cast<u32>(inside) * in.row;
    const auto loaded = static_cast<Total>(decode(read_only(reinterpret_cast<const Element*>(address))));
    return has_colour && inside != y ? outside : loaded;
  };
  const auto suffix = [&](int row) -> Total& {
    return long_segments ? out[row * elements] : near_suffixes[row * column_pass_threads + threadIdx.x];
  };

  // Loads go in batches, so that several are under way at once.
  constexpr int batch = 8;
  Total values[batch];
  Total total = 0;
  for (int last = height - 1; last >= 0; last -= batch) {
    UNROLLED(k, batch) values[k] = value(last - k);
    UNROLLED(k, batch) {
      total = last - k == height - 1 ? values[k] : combined(total, values[k]);
      if (static_cast<u32>(last - k) < rows) suffix(last - k) = total;
    }
  }
  *out = suffix(0);
  for (int row = 1; row < rows; row += batch) {
    Total suffixes[batch];
    UNROLLED(k, batch) {
      values[k] = value(height - 1 + row + k);
      suffixes[k] = suffix(lesser(row + k, rows - 1));
    }
    UNROLLED(k, batch) {
      total = row + k == 1 ? values[k] : combined(total, values[k]);
      if (row + k < rows) out[(row + k) * elements] = combined(suffixes[k], total);
    }
  }
}

template <class T>
INLINE T mean_of(T total, int area) {
  return rounded_quotient(total, area);
}
INLINE f32 mean_of(f32 total, int area) { return total / static_cast<f32>(area); }
INLINE f64 mean_of(f64 total, int area) { return total / area; }

/// A block takes a stretch of one row, for `group` channels: all of them, or one where they would not fit.
extern "C" __global__ void __launch_bounds__(block_threads)
    slide_along(const Total* totals, BufferArgument colour, BufferArgument out, Extents window, u32 planes) {
  constexpr int span = held * block_threads;
  __shared__ Total line[span];
  const int width = window.width();
  const int columns = span / group - (width - 1);
  u32 index = blockIdx.x;
  const int first_channel = take_digit(index, channels / group);
  const int first = take_digit(index, (out.width + columns - 1) / columns) * columns;
  const Total* row = totals + static_cast<i64>(index) * out.width * channels + first_channel;
  const int y = take_digit(index, out.height);
  const int plane = take_digit(index, planes);

  Total runs[held];
  Total windows[held] = {};
  UNROLLED(k, held) {
    const u32 place = k * block_threads + threadIdx.x;
    const int x = first - window.left + place / group;
    const int inside = folded(x, out.width);
    runs[k] = row[static_cast<i64>(inside) * channels + place % group];
    if (has_colour && inside != x) {
      runs[k] = colour_of(colour, index, plane + first_channel + place % group);
      if (adds(slide)) runs[k] *= static_cast<Total>(window.height());
    }
  }
  const auto ahead = [&](int k, int pixels) {
    return line[lesser<u32>(k * block_threads + threadIdx.x + pixels * group, span - 1)];
  };
#pragma unroll 1
  for (int length = 1; length <= width; length *= 2) {
    UNROLLED(k, held) line[k * block_threads + threadIdx.x] = runs[k];
    __syncthreads();
    const int taken = width & (length - 1);
    if ((width & length) != 0 && taken == 0) {
      UNROLLED(k, held) windows[k] = runs[k];
    } else if ((width & length) != 0) {
      UNROLLED(k, held) windows[k] = combined(windows[k], ahead(k, taken));
    }
    if (2 * length > width) break;
    UNROLLED(k, held) runs[k] = combined(runs[k], ahead(k, length));
    __syncthreads();
  }
  Result* results = row_of<Result>(out, index, y, plane) + static_cast<i64>(first) * channels + first_channel;
  const int count = lesser(columns, out.width - first);
  UNROLLED(k, held) {
    const u32 place = k * block_threads + threadIdx.x;
    if (place / group >= count) break;
    results[place / group * channels + place % group] =
        encode<Result>(slide == Slide::mean ? mean_of(windows[k], window.area()) : windows[k]);
  }
}
