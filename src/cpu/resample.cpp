// The resample skeleton: sums down the columns of the tile's footprint, then along that one row.
#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "cpu/worker.hpp"

namespace onepass::cpu {
namespace {

struct Axis {
  Axis(const device::Bindings& bindings, const plan::Axis& buffers, i64 weight_bytes)
      : starts(reinterpret_cast<const i32*>(bindings.buffers[buffers.starts].data)),
        weights(bindings.buffers[buffers.weights]),
        taps(weights.size.height),
        step(weights.size.width == 1 ? 0 : weight_bytes) {}

  const std::byte* weight(i64 position, i64 tap) const {
    return weights.data + tap * weights.strides.row + position * step;
  }

  const i32* starts;
  const device::View& weights;
  i64 taps;
  i64 step;
};

/// The source rows that a tile has converted lately, since neighbouring rows of the result share most of theirs.
class SourceRows {
 public:
  SourceRows(Machine& machine, i64 first, i64 span, i64 channels, i64 real_bytes, i64 taps)
      : machine_(machine),
        first_(first),
        span_(span),
        real_bytes_(real_bytes),
        row_bytes_(span * channels * real_bytes),
        held_(taps * row_bytes_ <= max_bytes ? taps : 1, std::numeric_limits<i64>::min()),
        memory_(held_.size() * row_bytes_) {}

  /// Channel after channel.
  const std::byte* row(i64 y) {
    const i64 slot = (y % std::ssize(held_) + std::ssize(held_)) % std::ssize(held_);
    std::byte* row = &memory_[slot * row_bytes_];
    if (std::exchange(held_[slot], y) == y) return row;
    for (i64 done = 0; done < span_; done += strip_lanes) {
      const i64 lanes = std::min<i64>(strip_lanes, span_ - done);
      machine_.begin_strip(first_ + done, static_cast<int>(lanes));
      machine_.run_row(y);
      for (i64 c = 0; c < std::ssize(machine_.outputs()); ++c) {
        std::memcpy(row + (c * span_ + done) * real_bytes_, machine_.outputs()[c], lanes * real_bytes_);
      }
    }
    return row;
  }

 private:
  static constexpr i64 max_bytes = 8 << 20;
  Machine& machine_;
  i64 first_;
  i64 span_;
  i64 real_bytes_;
  i64 row_bytes_;
  std::vector<i64> held_;
  std::vector<std::byte> memory_;
};

}  // namespace

void run_resample(Worker& worker, const Tile& tile) {
  const auto [x, top, width, height] = tile.rect;
  const ir::Program& source = worker.kernel().stages[0].program;
  const ir::Scalar real = source[source.outputs[0]].type;
  const i64 bytes = ir::size_of(real);
  const i64 channels = std::ssize(source.outputs);
  const Weigh weigh = find_weigh(real);
  const Axis columns(worker.bindings(), worker.kernel().columns, bytes);
  const Axis rows(worker.bindings(), worker.kernel().rows, bytes);

  const i32 first = columns.starts[x];
  const i64 span = columns.starts[x + width - 1] + columns.taps - first;
  std::vector<i32> starts(width);
  std::transform(columns.starts + x, columns.starts + x + width, starts.begin(),
                 [&](i32 start) { return start - first; });
  const bool slides = std::ranges::adjacent_find(starts, [](i32 a, i32 b) { return b != a + 1; }) == starts.end();

  SourceRows source_rows(worker.stage(0), first, span, channels, bytes, rows.taps);
  std::vector<std::byte> column_sums(span * channels * bytes);
  std::vector<std::byte> memory(max_lanes * channels * bytes);
  std::vector<void*> sums(channels);
  for (i64 c = 0; c < channels; ++c) sums[c] = &memory[c * max_lanes * bytes];

  worker.stage(1).begin_strip(x, static_cast<int>(width));
  for (i64 y = top; y < top + height; ++y) {
    std::ranges::fill(column_sums, std::byte{});
    std::ranges::fill(memory, std::byte{});
    for (i64 tap = 0; tap < rows.taps; ++tap) {
      const std::byte* row = source_rows.row(rows.starts[y] + tap);
      for (i64 c = 0; c < channels; ++c) {
        weigh(&column_sums[c * span * bytes], row + c * span * bytes, nullptr, rows.weight(y, tap), true,
              static_cast<int>(span));
      }
    }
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
