// Where rows, pixels and elements lie. Offsets within an item take 32 bits, unless `huge_items` is set.

/// The bytes in `count` strides. What is only an address, and is never used, may wrap around.
INLINE i64 bytes_in(u32 count, i64 stride) { return huge_items ? count * stride : count * static_cast<u32>(stride); }

template <class T>
INLINE T* global(u64 address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}

/// The assembly keeps the compiler from taking the sum apart, and doing the product again for each pixel.
INLINE BufferArgument one_item(BufferArgument buffer, u32 item) {
  asm("add.u64 %0, %0, %1;" : "+l"(buffer.data) : "l"(item * buffer.item));
  return buffer;
}

INLINE char* plane_of(const BufferArgument& buffer, u32 item, int plane) {
  return global<char>(reinterpret_cast<u64>(buffer.data) + item * buffer.item + plane * buffer.plane);
}

template <class T>
INLINE T* row_of(const BufferArgument& buffer, int item, int y, int plane = 0) {
  return reinterpret_cast<T*>(plane_of(buffer, item, plane) + bytes_in(y, buffer.row));
}

/// `rows` below `first`.
template <class T>
INLINE T* below(T* first, u32 rows, i64 stride) {
  u64 address = __cvta_generic_to_global(first);
  if (huge_items) return global<T>(address + rows * stride);
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(address) : "r"(rows), "r"(static_cast<u32>(stride)));
  return global<T>(address);
}

constexpr int no_prefetch = -1;
INLINE void prefetch_to_l2(const void* address) { asm volatile("prefetch.global.L2 [%0];" : : "l"(address)); }

// In assembly, because the compiler otherwise takes the sum apart and rebuilds it for each channel.
template <int Channels, class T>
INLINE T* pixel_of(T* row, int x) {
  u64 pixel;
  asm("mad.wide.u32 %0, %1, %2, %3;"
      : "=l"(pixel)
      : "r"(x), "n"(Channels * static_cast<int>(sizeof(T))), "l"(__cvta_generic_to_global(row)));
  return global<T>(pixel);
}
template <int Channels, class T>
INLINE T* pixel_of(T* row, i64 x) {
  return row + x * Channels;
}

/// The row of a buffer that a run comes from, and how far below it one is to be brought into the cache.
template <class T>
struct SourceRow {
  const BufferArgument& buffer;
  int item, y, plane, rows_ahead;

  template <int Channels, class X>
  INLINE const T* pixel(X x, int row) const {
    return below(pixel_of<Channels>(row_of<const T>(buffer, item, 0, plane), x), row, buffer.row);
  }
};

/// `Packed` is the number of channels that lie side by side.
template <class T, int Packed, bool Strided, class X>
INLINE T* element_of(const BufferArgument& buffer, int item, int y, X x, int channel) {
  if (Strided)
    return reinterpret_cast<T*>(reinterpret_cast<char*>(row_of<T>(buffer, item, y, channel)) + x * buffer.column);
  if (!huge_items) {
    const u32 offset = y * static_cast<u32>(buffer.row) + static_cast<u32>(x) * static_cast<u32>(Packed * sizeof(T));
    return reinterpret_cast<T*>(plane_of(buffer, item, Packed == 1 ? channel : 0) + offset) +
           (Packed == 1 ? 0 : channel);
  }
  return pixel_of<Packed>(row_of<T>(buffer, item, y, Packed == 1 ? channel : 0), x) + (Packed == 1 ? 0 : channel);
}
