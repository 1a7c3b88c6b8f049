#include "cpu/worker.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

namespace onepass::cpu {
namespace {

constexpr i64 max_local_bins = 16384;

/// The runtime lets arrays overlap only if they are the same.
bool works_in_place(const plan::Kernel& kernel, const device::Bindings& bindings) {
  return std::ranges::any_of(kernel.stores, [&](const plan::Store& store) {
    return std::ranges::count(bindings.buffers, bindings.buffers[store.buffer].data, &device::View::data) > 1;
  });
}

/// Long strips of packed pixels are stored past the cache, which pays only if the result would not stay there.
bool suits_long_strips(const Writer& writer, const device::Bindings& bindings) {
  constexpr i64 cache_bytes = 32 << 20;
  const i64 bytes = bindings.size.width * bindings.size.height * bindings.items * writer.pixel_bytes;
  return writer.has_runs(bindings.buffers[writer.buffer]) && (!writer.is_interleaved() || bytes > cache_bytes);
}

void add_atomically(i64& count, i64 amount) { std::atomic_ref(count).fetch_add(amount, std::memory_order_relaxed); }

}  // namespace

Worker::Worker(const Compiled& compiled, const device::Bindings& bindings)
    : compiled_(compiled), bindings_(bindings), trails_(compiled.writers.size()) {
  const auto strip =
      static_cast<int>(std::min<i64>(compiled.strip, round_up(bindings.size.width + compiled.halo, strip_lanes)));
  for (const Code& code : compiled.stages) {
    const bool reads_footprint = kernel().skeleton == plan::Skeleton::resample && machines_.empty();
    machines_.emplace_back(code, bindings, scratch_, reads_footprint ? footprint_lanes : strip);
  }
  // A window's stage edits its outputs, and trades rows with its delays.
  const bool borrows = kernel().skeleton != plan::Skeleton::window && !works_in_place(kernel(), bindings);
  for (Machine& machine : machines_) machine.borrows = borrows;
  const auto has_runs = [&](const Access& access) { return access.has_runs(bindings.buffers[access.buffer]); };
  takes_long_strips_ =
      compiled.needs_no_rows && borrows && std::ranges::all_of(compiled.stages[0].fetches, has_runs) &&
      std::ranges::all_of(compiled.writers, [&](const Writer& each) { return suits_long_strips(each, bindings); });
  if (!kernel().tables.outputs.empty()) tables_.emplace(compiled.tables, bindings, scratch_);
  if (const auto& histogram = kernel().histogram) {
    const i64 bins = bindings.buffers[histogram->buffer].size.width;
    if (bins <= max_local_bins) counts_.resize(bins * histogram->channels);
  }
}

int Worker::strip(i64 rest) const {
  return takes_long_strips_ && rest >= long_strip_lanes ? long_strip_lanes
                                                        : static_cast<int>(std::min<i64>(compiled_.strip, rest));
}

void Worker::begin_tile(const Tile& tile, std::span<Total> totals) {
  totals_ = totals;
  goes_on_ = tile.item == item_ && tile.rect.x == rect_.x && tile.rect.y == rect_.y + rect_.height;
  rect_ = tile.rect;
  if (tile.item == item_) return;
  flush_counts();
  item_ = tile.item;
  for (Machine& machine : machines_) machine.begin_item(item_);
  if (!tables_) return;
  std::array<i32, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  tables_->begin_item(item_);
  tables_->begin_strip(0, bytes.size());
  tables_->run_row(0, std::array<void*, 1>{bytes.data()});
  machines_.back().tables.resize(tables_->outputs().size());
  for (std::size_t k = 0; k < tables_->outputs().size(); ++k)
    std::copy_n(static_cast<const i32*>(tables_->outputs()[k]), bytes.size(), machines_.back().tables[k].begin());
}

void Worker::aim(i64 x, i64 y) {
  for (const Writer& writer : compiled_.writers) writer.aim(bindings_, machines_.back(), x, y, item_);
}

void Worker::emit(i64 x, i64 y) {
  const std::span<void* const> outputs = machines_.back().outputs();
  const int lanes = machines_.back().lanes();
  for (std::size_t k = 0; k < trails_.size(); ++k)
    compiled_.writers[k].write(bindings_, outputs, x, y, item_, lanes, scratch_, trails_[k]);
  scratch_.prefetcher.end_row();
  for (std::size_t k = 0; k < totals_.size(); ++k) {
    const void* terms = outputs[kernel().accumulators[k].term];
    if (const std::optional<int> factor = compiled_.factors[k]) {
      totals_[k].add_products(terms, outputs[*factor], lanes);
    } else {
      totals_[k].add(terms, lanes, y * bindings_.size.width + x);
    }
  }
  if (kernel().histogram) count_bins(outputs, lanes);
}

i64* Worker::counts_of(int channel) const {
  const device::View& view = bindings_.buffers[kernel().histogram->buffer];
  return reinterpret_cast<i64*>(view.data + item_ * view.strides.item + channel * view.strides.row);
}

void Worker::count_bins(std::span<void* const> outputs, int lanes) {
  const plan::Histogram& histogram = *kernel().histogram;
  const auto bins = static_cast<u32>(bindings_.buffers[histogram.buffer].size.width);
  for (int channel = 0; channel < histogram.channels; ++channel) {
    const std::span row(static_cast<const u32*>(outputs[histogram.first_output + channel]), lanes);
    if (counts_.empty()) {
      for (const u32 bin : row) {
        if (bin < bins) add_atomically(counts_of(channel)[bin], 1);
      }
      continue;
    }
    i64* local = &counts_[std::size_t{bins} * channel];
#pragma GCC unroll 8
    for (const u32 bin : row) {
      if (bin < bins) ++local[bin];
    }
  }
}

void Worker::flush_counts() {
  if (counts_.empty() || item_ < 0) return;
  const int channels = kernel().histogram->channels;
  const std::size_t bins = counts_.size() / channels;
  for (int channel = 0; channel < channels; ++channel) {
    i64* result = counts_of(channel);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (const i64 count = std::exchange(counts_[channel * bins + bin], 0); count != 0)
        add_atomically(result[bin], count);
    }
  }
}

void Worker::finish_item(i64 item, std::span<const Total> totals) {
  std::vector<std::array<i128, block_lanes>> rows(2 * totals.size());
  std::vector<void*> inputs(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k) inputs[k] = rows[k].data();
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k].read(inputs[2 * k], inputs[2 * k + 1]);
  Machine machine(compiled_.finish, bindings_, scratch_);
  machine.begin_item(item);
  machine.begin_strip(0, 1);
  machine.run_row(0, inputs);
  Prefetcher::Trail trail;
  for (const Writer& writer : compiled_.finish_writers)
    writer.write(bindings_, machine.outputs(), 0, 0, item, 1, scratch_, trail);
}

}  // namespace onepass::cpu
