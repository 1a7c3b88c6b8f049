// A thread walks down one element's column through one band. The host defines Count, which holds the window's area.

/// The block's warps share each word, so that a warp's lanes never share a bank.
constexpr int warps = 4 / sizeof(Count);

extern "C" __global__ void __launch_bounds__(warps* warp_lanes)
    byte_median(BufferArgument in, BufferArgument colour, BufferArgument out, Extents window, u32 planes) {
  __shared__ Count counts[byte_values][warp_lanes][warps];
  constexpr int sign = Element(-1) < 0 ? 0x80 : 0;
  const i64 elements = static_cast<i64>(in.width) * channels;
  const int band = median_band_rows(window.height());
  u32 index = blockIdx.x;
  const i64 element = i64{take_digit(index, (elements + blockDim.x - 1) / blockDim.x)} * blockDim.x + threadIdx.x;
  const int top = take_digit(index, (in.height + band - 1) / band) * band;
  const int plane = take_digit(index, planes);
  if (element >= elements) return;
  const int x = element / channels;
  const int channel = element % channels;
  const int outside = has_colour ? row_of<const u8>(colour, index, 0)[plane + channel] : 0;
  walk_medians(
      window, top, lesser(top + band, in.height),
      [&](int key) -> Count& { return counts[key][threadIdx.x % warp_lanes][threadIdx.x / warp_lanes]; },
      [&](int dx, int y) {
        const int column = folded(x + dx, in.width);
        const int row = folded(y, in.height);
        const int value = read_only(pixel_of<channels>(row_of<const u8>(in, index, row, plane) + channel, column));
        return (has_colour && (column != x + dx || row != y) ? outside : value) ^ sign;
      },
      [&](int y, int key) { row_of<u8>(out, index, y, plane)[element] = key ^ sign; });
}
