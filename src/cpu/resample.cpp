// The resample skeleton: sums down the columns of the tile's footprint, then along that one row.
#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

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

  const std::unique_ptr<ColumnSums> down = make_column_sums(worker, tile.item, first, span);
  std::vector<std::byte> column_sums(span * channels * bytes);
  std::vector<std::byte> memory((strip_lanes + spare_lanes) * channels * bytes);
  std::vector<void*> sums(channels);
  for (i64 c = 0; c < channels; ++c) sums[c] = &memory[c * (strip_lanes + spare_lanes) * bytes];

  worker.stage(1).begin_strip(x, static_cast<int>(width));
  for (i64 y = top; y < top + height; ++y) {
    down->sum(y, column_sums.data());
    std::ranges::fill(memory, std::byte{});
    for (i64 c = 0; c < channels; ++c) {
      for (i64 tap = 0; tap < columns.taps; ++tap) {
        weigh(sums[c], &column_sums[(c * span + tap) * bytes], slides ? nullptr : starts.data(), columns.weight(x, tap),
              columns.step == 0, static_cast<int>(width));
      }
    }
    worker.stage(1).run_row(y, sums);
    worker.emit(x, y);
  }
}

}  // namespace onepass::cpu
