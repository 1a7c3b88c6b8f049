// What match_bytes.cuh reads: the image in aligned planes, and the template's table and sums. The definitions give
// `channels` and `threads`.
using namespace onepass::algorithms;

#ifdef with_align_bytes
/// Gives each channel a plane whose rows are whole vectors.
extern "C" __global__ void __launch_bounds__(threads)
    align_bytes(BufferArgument image, BufferArgument planes, int items) {
  const int x = 4 * (blockIdx.x * threads + threadIdx.x);
  for (int item = blockIdx.z; item < items && x < planes.width; item += gridDim.z) {
#pragma unroll 2
    for (int y = blockIdx.y; y < image.height; y += gridDim.y) {
      u32 words[channels] = {};
      UNROLLED(i, 4) UNROLLED(c, channels) {
        if (x + i < image.width) words[c] |= read_only(element_of<u8, 1, true>(image, item, y, x + i, c)) << 8 * i;
      }
      UNROLLED(c, channels) row_of<u32>(planes, item, y, c)[x / 4] = words[c];
    }
  }
}
#endif

#ifdef with_shift_template
/// A block takes one channel of one template.
extern "C" __global__ void __launch_bounds__(threads)
    shift_template(BufferArgument pattern, MatchBands bands, uint4* tables, Sums<u32>* sums) {
  __shared__ Sums<u32> total;
  if (threadIdx.x == 0) total = {};
  __syncthreads();
  Sums<u32> own{};
  for (int index = threadIdx.x; index < bands.entries(); index += threads) {
    const int pair = index / bands.row_entries();
    const int first = 2 * (index % bands.row_entries()) - MatchBands::chunk_columns - bands.shift;
    // From the pixel before `first` on.
    const auto five_bytes = [&](int y) {
      u64 bytes = 0;
      UNROLLED(i, 5) {
        const int x = first + i - 1;
        if (x < 0 || x >= bands.width) continue;
        // The last row has 1 for a pixel that enters the window, and -1 for one that leaves.
        u64 byte = y % 2 == 0 ? 1 : 0xff;
        if (pair < bands.pairs())
          byte = y < bands.height
                     ? *element_of<u8, 1, true>(pattern, blockIdx.x / channels, y, x, blockIdx.x % channels)
                     : 0;
        bytes |= byte << 8 * i;
      }
      return bytes;
    };
    const u64 upper = five_bytes(2 * pair);
    const u64 lower = five_bytes(2 * pair + 1);
    const uint4 weights{u32(upper >> 8), u32(upper), u32(lower >> 8), u32(lower)};
    tables[i64{blockIdx.x} * bands.entries() + index] = weights;
    // The next entry starts two pixels on.
    const u32 unseen = pair < bands.pairs() ? __byte_perm(weights.x, weights.z, 0x5410) : 0;
    own = {__dp4a(unseen, 0x01010101u, own.values), __dp4a(unseen, unseen, own.squares)};
  }
  atomicAdd(&total.values, own.values);
  atomicAdd(&total.squares, own.squares);
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}
#endif
