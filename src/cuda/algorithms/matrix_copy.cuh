// Copies a batch of matrices with any strides. A line is `length` pieces, and a piece is `words` words side by side.

template <class Word>
INLINE void copy_lines(const BufferArgument& to, const BufferArgument& from, i64 length, int lines, int items,
                       int words) {
  const i64 piece = static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (piece >= length) return;
  for (int item = blockIdx.z; item < items; item += gridDim.z) {
    for (int line = blockIdx.y * blockDim.y + threadIdx.y; line < lines; line += gridDim.y * blockDim.y) {
      for (int word = 0; word < words; ++word) {
        reinterpret_cast<Word*>(row_of<char>(to, item, line) + piece * to.column)[word] =
            reinterpret_cast<const Word*>(row_of<char>(from, item, line) + piece * from.column)[word];
      }
    }
  }
}

extern "C" __global__ void copy_matrices(BufferArgument to, BufferArgument from, i64 length, int lines, int items,
                                         int word_bytes, int words) {
  switch (word_bytes) {
    case 2: return copy_lines<u16>(to, from, length, lines, items, words);
    case 4: return copy_lines<u32>(to, from, length, lines, items, words);
    case 8: return copy_lines<u64>(to, from, length, lines, items, words);
    default: return copy_lines<uint4>(to, from, length, lines, items, words);
  }
}
