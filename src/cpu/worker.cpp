#include "cpu/worker.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

namespace onepass::cpu {
namespace {

constexpr i64 max_local_bins = 16384;

int strip_for(const Compiled& compiled, const device::Bindings& bindings) {
  return static_cast<int>(std::min<i64>(compiled.strip, round_up(bindings.size.width + compiled.halo, strip_lanes)));
}

/// Long strips of packed pixels are stored past the cache, which pays only if the result would not stay there.
bool suits_long_strips(const Writer& writer, const device::Bindings& bindings) {
  constexpr i64 cache_bytes = 32 << 20;
  const i64 bytes = bindings.size.width * bindings.size.height * bindings.items * writer.pixel_bytes;
  return writer.has_runs(bindings.buffers[writer.buffer]) && (!writer.is_interleaved() || bytes > cache_bytes);
}

void add_atomically(i64& count, i64 amount) { std::atomic_ref(count).fetch_add(amount, std::memory_order_relaxed); }

}  // namespace

// The runtime lets arrays overlap only if they are the same.
bool works_in_place(const plan::Kernel& kernel, const device::Bindings& bindings) {
  return std::ranges::any_of(kernel.stores, [&](const plan::Store& store) {
    return std::ranges::count(bindings.buffers, bindings.buffers[store.buffer].data, &device::View::data) > 1;
  });
}

Worker::Worker(const Compiled& compiled, const device::Bindings& bindings)
    : serial(compiled.serial),
      compiled_(compiled),
      strip_(strip_for(compiled, bindings)),
      bands_(Bands::choose(compiled, bindings)),
      total_rows_(2 * kernel().accumulators.size()),
      trails_(compiled.writers.size()) {
  machines_.reserve(compiled.stages.size());
  for (const Code& code : bands_ ? compiled.band_stages : compiled.stages) {
    if (bands_) {
      const auto lanes = static_cast<int>(round_up(i64{bands_->rows + bands_->halo_rows} * bands_->pitch, strip_lanes));
      machines_.emplace_back(code, scratch_, lanes, bands_->halo_rows * bands_->pitch);
    } else {
      const bool reads_footprint = kernel().skeleton == plan::Skeleton::resample && machines_.empty();
      machines_.emplace_back(code, scratch_, reads_footprint ? footprint_lanes : strip_);
    }
  }
  if (!kernel().tables.outputs.empty()) tables_.emplace(compiled.tables, scratch_);
  if (!total_rows_.empty()) finish_.emplace(compiled.finish, scratch_);
  for (auto& row : total_rows_) finish_inputs_.push_back(row.data());
  bind(bindings);
}

bool Worker::bind(const device::Bindings& bindings) {
  if (strip_for(compiled_, bindings) > strip_ || Bands::choose(compiled_, bindings) != bands_) return false;
  bindings_ = &bindings;
  item_ = -1;
  for (Machine& machine : machines_) machine.bind(bindings);
  if (tables_) tables_->bind(bindings);
  if (finish_) finish_->bind(bindings);
  // A window's stage edits its outputs, and trades rows with its delays.
  const bool borrows = kernel().skeleton != plan::Skeleton::window && !works_in_place(kernel(), bindings);
  for (Machine& machine : machines_) machine.borrows = borrows;
  const auto has_runs = [&](const Access& access) { return access.has_runs(bindings.buffers[access.buffer]); };
  takes_long_strips_ =
      compiled_.needs_no_rows && borrows && std::ranges::all_of(compiled_.stages[0].fetches, has_runs) &&
      std::ranges::all_of(compiled_.writers, [&](const Writer& each) { return suits_long_strips(each, bindings); });
  if (const auto& histogram = kernel().histogram) {
    const i64 bins = bindings.buffers[histogram->buffer].size.width;
    counts_.assign(bins <= max_local_bins ? bins * histogram->channels : 0, 0);
  }
  return true;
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
  for (const Writer& writer : compiled_.writers) writer.aim(*bindings_, machines_.back(), x, y, item_);
}

bool Worker::run_rows_below(i64 x, i64 y, i64 count) {
  Machine& machine = machines_[0];
  if (!takes_long_strips_ || !kernel().ignores_rows || kernel().counts()) return false;
  cursors_.clear();
  for (const Fetch& fetch : compiled_.stages[0].fetches) {
    if (!fetch.direct || !machine.may_borrow(fetch.pixel_bytes)) return false;
    for (const ir::Id value : fetch.values) {
      if (value != ir::none)
        cursors_.push_back({value, fetch.element_bytes, bindings_->buffers[fetch.buffer].strides.row});
    }
  }
  for (const Writer& writer : compiled_.writers) {
    if (!writer.add_cursors(*bindings_, machine, x, y, item_, cursors_)) return false;
  }
  machine.run_rows_below(cursors_, count);
  return true;
}

void Worker::emit(i64 x, i64 y) { emit(x, y, machines_.back().lanes()); }

void Worker::emit(const Band& band) {
  if (compiled_.writers.size() == 1 && !kernel().counts() &&
      compiled_.writers[0].write_band(*bindings_, machines_.back().outputs(), band, item_, scratch_.prefetcher)) {
    return scratch_.prefetcher.end_row();
  }
  for (int row = 0; row < band.rows; ++row) {
    emit(band.x, band.y + row, band.width);
    machines_.back().skip_lanes(band.pitch);
  }
}

void Worker::emit(i64 x, i64 y, int lanes) {
  const std::span<void* const> outputs = machines_.back().outputs();
  for (std::size_t k = 0; k < trails_.size(); ++k)
    compiled_.writers[k].write(*bindings_, outputs, x, y, item_, lanes, scratch_, trails_[k]);
  for (std::size_t k = 0; k < totals_.size(); ++k) {
    scratch_.prefetcher.tick();
    const void* terms = outputs[kernel().accumulators[k].term];
    if (const std::optional<int> factor = compiled_.factors[k]) {
      totals_[k].add_products(terms, outputs[*factor], lanes);
    } else {
      totals_[k].add(terms, lanes, y * bindings_->size.width + x);
    }
  }
  scratch_.prefetcher.end_row();
  if (kernel().histogram) count_bins(outputs, lanes);
}

i64* Worker::counts_of(int channel) const {
  const device::View& view = bindings_->buffers[kernel().histogram->buffer];
  return reinterpret_cast<i64*>(view.data + item_ * view.strides.item + channel * view.strides.row);
}

void Worker::count_bins(std::span<void* const> outputs, int lanes) {
  const plan::Histogram& histogram = *kernel().histogram;
  const auto bins = static_cast<u32>(bindings_->buffers[histogram.buffer].size.width);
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
  for (std::size_t k = 0; k < totals.size(); ++k) totals[k].read(finish_inputs_[2 * k], finish_inputs_[2 * k + 1]);
  finish_->begin_item(item);
  finish_->begin_strip(0, 1);
  finish_->run_row(0, finish_inputs_);
  Prefetcher::Trail trail;
  for (const Writer& writer : compiled_.finish_writers)
    writer.write(*bindings_, finish_->outputs(), 0, 0, item, 1, scratch_, trail);
}

}  // namespace onepass::cpu
