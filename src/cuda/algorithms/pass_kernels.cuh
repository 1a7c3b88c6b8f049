// The kernels that run a pass of algorithms/passes.hpp, whose type is PASS, under the name RUN_PASS.

#ifdef TALLY
/// A block counts its share of one row's ballots in shared memory, `window` bins at a time.
extern "C" __global__ void RUN_PASS(PASS poll, algorithms::Plane<int> counts, int items, int window) {
  extern __shared__ int bins[];
  for (int item = blockIdx.z; item < items; item += gridDim.z) {
    for (int row = blockIdx.y; row < counts.height; row += gridDim.y) {
      const auto ballots = poll(row, item);
      for (int first = 0; first < counts.width; first += window) {
        for (int k = threadIdx.x; k < window; k += blockDim.x) bins[k] = 0;
        __syncthreads();
#pragma unroll 4
        for (u32 k = blockIdx.x * blockDim.x + threadIdx.x; k < ballots.count; k += gridDim.x * blockDim.x) {
          const u32 bin = ballots.bin(k) - first;
          if (bin < window) atomicAdd(bins + bin, 1);
        }
        __syncthreads();
        for (int k = threadIdx.x; k < window; k += blockDim.x) {
          if (bins[k] != 0) atomicAdd(&counts(first + k, row, item), bins[k]);
        }
      }
    }
  }
}
#elif defined(TEAMS)
extern "C" __global__ void __launch_bounds__(algorithms::members_of<PASS>) RUN_PASS(PASS pass, int items) {
  __shared__ PASS::Shared shared;
  for (int item = blockIdx.z; item < items; item += gridDim.z) {
    UNROLLED(phase, PASS::phases) {
      pass(phase, threadIdx.x, blockIdx.x, item, shared);
      __syncthreads();
    }
  }
}
#else
extern "C" __global__ void RUN_PASS(PASS pass, int columns, int rows, int items) {
  const u32 x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= columns) return;
  for (int item = blockIdx.z; item < items; item += gridDim.z) {
    for (int y = blockIdx.y * blockDim.y + threadIdx.y; y < rows; y += gridDim.y * blockDim.y) pass(x, y, item);
  }
}
#endif
