#include "cpu/worker.hpp"

#include <atomic>
#include <numeric>
#include <utility>

#include "ir/narrow.hpp"

namespace onepass::cpu {
namespace {

constexpr i64 max_local_bins = 16384;
/// What a strip's rows may take: about the L1 cache.
constexpr std::size_t cache_bytes = 48 << 10;

ir::Program with_writers(const plan::Kernel& kernel, const std::vector<plan::Store>& stores, ir::Program program,
                         std::vector<Writer>& writers) {
  for (const plan::Store& store : stores) writers.emplace_back(kernel, store, program);
  return pruned(program);
}

ir::OutputTypes own_types(const ir::Program& program) {
  ir::OutputTypes types;
  for (const ir::Id output : program.outputs) types.emplace_back(program[output].type);
  return types;
}

/// Last to first, since a window chooses the type that the stage before it hands over.
std::vector<ir::Program> narrowed_stages(const plan::Kernel& kernel) {
  std::vector<ir::Program> programs(kernel.stages.size());
  ir::OutputTypes outputs = own_types(kernel.stages.back().program);
  for (const ir::Accumulator& accumulator : kernel.accumulators) outputs[accumulator.term].reset();
  for (const plan::Store& store : kernel.stores) {
    const Format& format = kernel.buffers[store.buffer].format;
    if (format.type != Type::u8 && format.type != Type::i8 && format.type != Type::i16) continue;
    std::fill_n(&outputs[store.first_output], format.channels,
                format.type == Type::u8 ? ir::Scalar::u8 : ir::Scalar::i16);
  }
  for (std::size_t k = programs.size(); k-- > 0;) {
    const ir::Program& program = kernel.stages[k].program;
    const auto input = kernel.skeleton == plan::Skeleton::window ? best_input_type(program, outputs) : std::nullopt;
    programs[k] = narrowed(program, outputs, input);
    if (k == 0) break;
    outputs = own_types(kernel.stages[k - 1].program);
    if (input) std::ranges::fill(outputs, input);
  }
  return programs;
}

void add_atomically(i64& count, i64 amount) { std::atomic_ref(count).fetch_add(amount, std::memory_order_relaxed); }

}  // namespace

Compiled::Compiled(std::shared_ptr<const plan::Kernel> source)
    : kernel(std::move(source)),
      tables(kernel->tables, *kernel),
      finish(with_writers(*kernel, kernel->finish_stores, kernel->finish, finish_writers), *kernel) {
  std::vector<ir::Program> programs = narrowed_stages(*kernel);
  programs.back() = with_writers(*kernel, kernel->stores, std::move(programs.back()), writers);
  std::size_t bytes = 0;
  for (const ir::Program& program : programs) bytes += stages.emplace_back(program, *kernel).bytes;
  // The order of a float sum must not depend on what was fused, and sums of f32 lanes are exact only for short strips.
  const bool may_grow = kernel->accumulators.empty() &&
                        (kernel->skeleton == plan::Skeleton::map || kernel->skeleton == plan::Skeleton::window);
  for (; may_grow && strip < max_strip_lanes && 2 * bytes <= cache_bytes; bytes *= 2) strip *= 2;
  for (Code& code : stages) code.assign_rows(strip);
  const ir::Program& last = stages.back().program;
  for (const ir::Accumulator& accumulator : kernel->accumulators) {
    folds.push_back(find_folds(last[last.outputs[accumulator.term]].type));
  }
}

Worker::Worker(const Compiled& compiled, const device::Bindings& bindings) : compiled_(compiled), bindings_(bindings) {
  for (const Code& code : compiled.stages) machines_.emplace_back(code, bindings, scratch_);
  if (!kernel().tables.outputs.empty()) tables_.emplace(compiled.tables, bindings, scratch_);
  if (const auto& histogram = kernel().histogram) {
    const i64 bins = bindings.buffers[histogram->buffer].size.width;
    if (bins <= max_local_bins) counts_.resize(bins * histogram->channels);
  }
}

void Worker::begin_tile(const Tile& tile, std::span<Total> totals) {
  totals_ = totals;
  if (tile.item == item_) return;
  item_ = tile.item;
  for (Machine& machine : machines_) machine.begin_item(item_);
  if (!tables_) return;
  std::array<i32, 256> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  tables_->begin_item(item_);
  tables_->begin_strip(0, bytes.size());
  tables_->run_row(0, std::array<void*, 1>{bytes.data()});
  machines_.back().tables = tables_->outputs();
}

void Worker::emit(i64 x, i64 y) {
  const std::span<void* const> outputs = machines_.back().outputs();
  const int lanes = machines_.back().lanes();
  for (const Writer& writer : compiled_.writers) writer.write(bindings_, outputs, x, y, item_, lanes, scratch_);
  for (std::size_t k = 0; k < totals_.size(); ++k) {
    totals_[k].add(outputs[kernel().accumulators[k].term], lanes, y * bindings_.size.width + x);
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
    u32* local = counts_.empty() ? nullptr : &counts_[std::size_t{bins} * channel];
    for (const u32 bin : row) {
      if (bin >= bins) continue;
      if (local != nullptr) {
        ++local[bin];
      } else {
        add_atomically(counts_of(channel)[bin], 1);
      }
    }
  }
}

void Worker::end_tile() {
  if (counts_.empty()) return;
  const int channels = kernel().histogram->channels;
  const std::size_t bins = counts_.size() / channels;
  for (int channel = 0; channel < channels; ++channel) {
    i64* result = counts_of(channel);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (const u32 count = std::exchange(counts_[channel * bins + bin], 0); count != 0)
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
  for (const Writer& writer : compiled_.finish_writers)
    writer.write(bindings_, machine.outputs(), 0, 0, item, 1, scratch_);
}

}  // namespace onepass::cpu
