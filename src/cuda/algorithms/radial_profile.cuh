// A thread totals one ring in one band of rows. Neighbouring threads have neighbouring rings, and so read neighbouring
// pixels. The definitions give `In`, `channels` and `masked`.
using namespace onepass::algorithms;

extern "C" __global__ void total_ring_bands(BufferArgument input, BufferArgument mask, Rings rings, int ring_count,
                                            int bands, i64 planes, RingTotals* partials) {
  const int ring = blockIdx.x * blockDim.x + threadIdx.x;
  const int band_rows = ring_band_rows(input.height);
  const int top = blockIdx.y * band_rows;
  const auto root = [](double squared) { return sqrt(squared); };
  for (i64 plane = blockIdx.z; ring < ring_count && plane < planes; plane += gridDim.z) {
    const int item = plane / channels;
    RingTotals totals;
    for (int y = top; y < lesser(top + band_rows, input.height); ++y) {
      visit_ring(rings, ring, y, input.width, root, [&](int x) {
        if (masked && read_only(element_of<u8, 1, true>(mask, item, y, x, 0)) == 0) return;
        totals.add(decode(read_only(element_of<In, 1, true>(input, item, y, x, plane % channels))));
      });
    }
    partials[(plane * bands + blockIdx.y) * ring_count + ring] = totals;
  }
}

extern "C" __global__ void merge_ring_bands(const RingTotals* __restrict__ partials, int ring_count, int bands,
                                            i64 planes, BufferArgument counts, BufferArgument means,
                                            BufferArgument deviations) {
  const int ring = blockIdx.x * blockDim.x + threadIdx.x;
  for (i64 plane = blockIdx.z; ring < ring_count && plane < planes; plane += gridDim.z) {
    RingTotals totals;
#pragma unroll 8
    for (int band = 0; band < bands; ++band) totals.merge(partials[(plane * bands + band) * ring_count + ring]);
    const auto store = [&](const BufferArgument& result, auto value) {
      if (result.data != nullptr)
        *element_of<decltype(value), 1, true>(result, plane / channels, 0, ring, plane % channels) = value;
    };
    store(counts, static_cast<i64>(totals.count));
    store(means, totals.mean());
    store(deviations, sqrt(totals.variance()));
  }
}
