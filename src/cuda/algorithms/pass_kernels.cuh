// The kernels that run a pass of algorithms/passes.hpp, whose type is PASS, under the name RUN_PASS.

#ifdef TALLY
/// A block counts its share of the ballots for TALLY rows in shared memory, `window` bins at a time.
extern "C" __global__ void RUN_PASS(PASS poll, algorithms::Plane<int> counts, algorithms::Plane<u32> ballots,
                                    algorithms::Plane<int> total, int items, int window) {
  constexpr int in_flight = 4;
  extern __shared__ int bins[];
  const u32 stride = gridDim.x * blockDim.x;
  for (int item = blockIdx.z; item < items; item += gridDim.z) {
    const u32 count = total(0, item);
    for (int top = blockIdx.y * TALLY; top < counts.height; top += gridDim.y * TALLY) {
      decltype(poll(0)) rows[TALLY];
      UNROLLED(r, TALLY) rows[r] = poll(lesser(top + r, counts.height - 1));
      for (int first = 0; first < counts.width; first += window) {
        const auto cast = [&](u32 ballot) {
          UNROLLED(r, TALLY) {
            const u32 bin = rows[r].bin(ballot) - first;
            if (TALLY > 1 || bin < window) atomicAdd(bins + r * window + bin, 1);
          }
        };
        UNROLLED(r, TALLY) for (int k = threadIdx.x; k < window; k += blockDim.x) bins[r * window + k] = 0;
        __syncthreads();
        const u32* own = &ballots(0, item);
        u32 next = blockIdx.x * blockDim.x * in_flight + threadIdx.x;
        for (; next + (in_flight - 1) * blockDim.x < count; next += stride * in_flight) {
          u32 loaded[in_flight];
          UNROLLED(k, in_flight) loaded[k] = read_only(own + next + k * blockDim.x);
          UNROLLED(k, in_flight) cast(loaded[k]);
        }
        for (; next < count; next += blockDim.x) cast(own[next]);
        __syncthreads();
        UNROLLED(r, TALLY) for (int k = threadIdx.x; k < window && top + r < counts.height; k += blockDim.x) {
          if (bins[r * window + k] != 0) atomicAdd(&counts(first + k, top + r, item), bins[r * window + k]);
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
