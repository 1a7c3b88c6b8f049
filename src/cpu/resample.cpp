// The resample skeleton: sums down the columns of the tile's footprint, then along that one row.
#include <algorithm>
#include <cstring>
#include <limits>

#include "cpu/column_sums.hpp"

namespace onepass::cpu {

void run_resample(Worker& worker, const Tile& tile) {
  const auto [x, top, width, height] = tile.rect;
  const ir::Program& source = worker.kernel().stages[0].program;
  const ir::Scalar real = source[source.outputs[0]].type;
  const i64 bytes = ir::size_of(real);
  const i64 channels = std::ssize(source.outputs);
  const Weigh weigh = find_weigh(real);
  const Axis columns(worker.bindings(), worker.kernel().columns, bytes);

  const i32 first = columns.starts[x];
  const i64 span = columns.starts[x + width - 1] + columns.taps - first;
  std::vector<i32> starts(width);
  std::transform(columns.starts + x, columns.starts + x + width, starts.begin(),
                 [&](i32 start) { return start - first; });
  const bool slides = std::ranges::adjacent_find(starts, [](i32 a, i32 b) { return b != a + 1; }) == starts.end();

  // The sums have room for one more window, so that no window needs to be moved back from the row's end.
  const i64 padding = Pick::window_bytes;
  const TapWeights weights{columns.weight(x, 0), columns.weights.strides.row, columns.taps, columns.step == 0};
  const Permutes* wide = real == ir::Scalar::f32 && channels <= max_channels ? permutes() : nullptr;
  const std::vector<Pick> picks =
      wide == nullptr ? std::vector<Pick>()
                      : plan_picks(starts, span + padding, sizeof(f32), sizeof(f32), weights.group() - 1);

  const std::unique_ptr<ColumnSums> down = make_column_sums(worker, tile.item, first, span);
  const AlignedBytes column_sums = aligned_zeros(span * channels * bytes + padding);
  const i64 row_bytes = round_up(width * bytes, chain_bytes);
  const AlignedBytes memory = aligned_zeros(row_bytes * channels);
  std::vector<void*> sums(channels);
  for (i64 c = 0; c < channels; ++c) sums[c] = &memory[c * row_bytes];

  worker.stage(1).begin_strip(x, static_cast<int>(width));
  for (i64 y = top; y < top + height; ++y) {
    down->sum(y, column_sums.get());
    if (!picks.empty()) wide->weigh_picks(picks, column_sums.get(), span * bytes, weights, sums);
    for (i64 c = 0; c < channels && picks.empty(); ++c) {
      const std::byte* values = &column_sums[c * span * bytes];
      std::memset(sums[c], 0, row_bytes);
      for (i64 tap = 0; tap < columns.taps; ++tap) {
        weigh(sums[c], values + tap * bytes, slides ? nullptr : starts.data(), columns.weight(x, tap),
              columns.step == 0, static_cast<int>(width));
      }
    }
    worker.aim(x, y);
    worker.stage(1).run_row(y, sums);
    worker.emit(x, y);
  }
}

}  // namespace onepass::cpu
