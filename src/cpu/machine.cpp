#include "cpu/machine.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>

#include "cpu/shifts.hpp"

namespace onepass::cpu {
using ir::Id;
using ir::Op;

void fill(void* row, ir::Scalar type, Number value, int count) {
  visit_scalar(type, [&]<class T>(T) { std::fill_n(static_cast<T*>(row), count, static_cast<T>(value)); });
}

Machine::Machine(const Code& code, PixelScratch& scratch, int strip, int lanes_before)
    : code_(code),
      strip_(strip),
      bytes_before_(round_up(i64{lanes_before} * static_cast<i64>(sizeof(i128)), cache_line_bytes)),
      scratch_(scratch),
      memory_(aligned_zeros(bytes_before_ + code.memory.bytes(strip))),
      rows_(code.offsets.size()),
      outputs_(code.program.outputs.size()) {
  readers_.reserve(code.fetches.size());
}

void Machine::bind(const device::Bindings& bindings) {
  bindings_ = &bindings;
  item_ = -1;
  for (Id id = 0; id < code_.program.size(); ++id) rows_[id] = own_row(id);
  readers_.clear();
  for (const Fetch& fetch : code_.fetches) readers_.emplace_back(fetch, bindings.buffers[fetch.buffer], scratch_);
}

void Machine::begin_item(i64 item) {
  if (item == item_) return;
  item_ = item;
  lanes_ = 0;
  run(code_.per_item);
}

bool Machine::begin_strip(i64 x, int lanes) {
  if (x == x_ && lanes == lanes_) return false;
  x_ = x;
  counters[first_column_counter] = static_cast<i32>(x);
  lanes_ = lanes;
  for (Reader& reader : readers_) reader.begin_strip();
  run(code_.per_strip);
  return true;
}

void Machine::run_row(i64 y, std::span<void* const> inputs, int origin) {
  y_ = y;
  for (const auto [id, source] : code_.delays) std::swap(rows_[id], rows_[source]);
  point_inputs(inputs, origin);
  run(code_.per_row);
  note_outputs();
}

void Machine::run_rows_in_lanes(i64 y) {
  // A kernel may take the first lane of a block that stands for a row.
  constexpr std::array as_rows{block_lanes, block_lanes, block_lanes};
  for (const Step& step : code_.per_row) {
    auto* block = static_cast<i32*>(rows_[step.id]);
    step.kernel != nullptr ? run_kernel(step, block_lanes, as_rows)
                           : std::iota(block, block + block_lanes, static_cast<i32>(y));
  }
  note_outputs();
}

void Machine::run_band(const Band& band, std::span<void* const> inputs, int origin) {
  band_ = band;
  lanes_ = band.rows * band.pitch;
  point_inputs(inputs, origin);
  for (const auto [id, source] : std::views::reverse(code_.delays))
    rows_[id] = static_cast<std::byte*>(rows_[source]) - i64{band.pitch} * ir::size_of(code_.program[id].type);
  run(code_.per_row);
  note_outputs();
}

void Machine::run_rows_below(std::span<const Cursor> cursors, i64 count) {
  Prefetcher& prefetcher = scratch_.prefetcher;
  const i64 rows_ahead = ceil_div(Prefetcher::usual_lead, i64{lanes_} * cursors[0].lane_bytes);
  for (i64 row = 0; row < count; ++row) {
    for (const auto [id, lane_bytes, row_step] : cursors) {
      std::byte* first = static_cast<std::byte*>(rows_[id]) + row_step;
      rows_[id] = first;
      prefetcher.accompany(first, lane_bytes, rows_ahead * row_step);
    }
    for (const Step& step : code_.per_row) {
      if (step.lane_bytes != 0) run_chain(step, lanes_);
    }
    prefetcher.end_runs();
  }
}

void Machine::run_kernel(const Step& step, int lanes, const std::array<int, 3>& steps) {
  const auto [a, b, c] = step.operands;
  step.kernel({rows_[step.id], {rows_[a], rows_[b], rows_[c]}, lanes}, steps);
}

void Machine::run_chain(const Step& step, int lanes) {
  code_.link_kernels->run(step.links.data(), rows_.data(), lanes, step.lane_bytes, stays_within(), scratch_.prefetcher);
}

void Machine::skip_lanes(int count) {
  for (std::size_t k = 0; k < outputs_.size(); ++k)
    outputs_[k] = static_cast<std::byte*>(outputs_[k]) + i64{count} * code_.output_bytes[k];
}

void Machine::point_inputs(std::span<void* const> inputs, int origin) {
  for (const auto [id, index, dx, lane_bytes] : code_.inputs)
    rows_[id] = static_cast<std::byte*>(inputs[index]) + i64{origin + dx} * lane_bytes;
}

void Machine::note_outputs() {
  std::ranges::transform(code_.program.outputs, outputs_.begin(), [&](Id id) { return rows_[id]; });
}

void Machine::redirect(int output, void* memory) {
  const Id id = code_.program.outputs[output];
  rows_[id] = memory != nullptr ? memory : own_row(id);
  if (lanes_ == long_strip_lanes)
    scratch_.prefetcher.accompany(static_cast<std::byte*>(memory), ir::size_of(code_.program[id].type));
}

bool Machine::any_lane(Id condition) const {
  const auto* row = static_cast<const u8*>(rows_[condition]);
  const i64 bytes = i64{code_.is_wide(condition) ? lanes_ : 1} * ir::size_of(code_.program[condition].type);
  return std::memchr(row, 1, bytes) != nullptr;
}

void Machine::run(const std::vector<Step>& steps) {
  Id guard = ir::none;
  bool skipping = false;
  for (const Step& step : steps) {
    if (step.guard != ir::none && step.guard != guard) skipping = !any_lane(guard = step.guard);
    if (step.guard != ir::none && skipping) continue;
    const int lanes = step.wide ? lanes_ : step.lanes;
    if (step.wide && step.lane_bytes == 0) scratch_.prefetcher.tick();
    if (step.lane_bytes != 0) {
      run_chain(step, lanes);
    } else if (step.kernel != nullptr) {
      run_kernel(step, lanes, step.steps);
    } else if (step.convert != nullptr) {
      step.convert(rows_[step.args[0]], rows_[step.id], lanes);
    } else if (step.fetch >= 0 && code_.is_for_bands && step.wide) {
      fetch_band(step);
    } else if (step.fetch >= 0) {
      fetch(step, lanes);
    } else {
      provide(step, lanes);
    }
  }
}

void Machine::provide(const Step& step, int lanes) {
  const ir::Instruction& instruction = code_.program[step.id];
  auto* integers = static_cast<i32*>(rows_[step.id]);
  const int imm = instruction.imm[0];
  switch (instruction.op) {
    case Op::constant: return fill(integers, instruction.type, instruction.facts.low);
    case Op::param: return fill(integers, instruction.type, bindings_->params[imm]);
    case Op::x: return std::iota(integers, integers + lanes, static_cast<i32>(x_));
    case Op::long_x: return std::iota(static_cast<i64*>(rows_[step.id]), static_cast<i64*>(rows_[step.id]) + lanes, x_);
    case Op::y: return repeat_(integers, static_cast<i32>(y_));
    case Op::item: return repeat_(integers, static_cast<i32>(item_));
    case Op::counter: return repeat_(integers, counters.at(imm));
    default: break;
  }
  const u8* table = tables[imm].data();
  const auto* index = static_cast<const u8*>(rows_[step.args[0]]);
  auto* entries = static_cast<u8*>(rows_[step.id]);
  if (code_.permutes != nullptr) return code_.permutes->look_up(tables[imm], index, entries, lanes);
#pragma GCC unroll 8
  for (int i = 0; i < lanes; ++i) entries[i] = table[index[i]];
}

void Machine::fetch_band(const Step& step) {
  const Fetch& fetch = code_.fetches[step.fetch];
  const auto number = [&](Id id) { return *static_cast<const i32*>(rows_[id]); };
  // A load without a border is only needed inside its array, but a band covers more.
  const auto fold_of = [&](Id place, i64 extent) {
    const ir::Instruction& fold = code_.program[place];
    return fold.op == Op::fold ? Fold{number(fold.args[1]), fold.imm[0]}
                               : Fold{static_cast<i32>(extent), static_cast<int>(Border::replicate)};
  };
  Rows rows{};
  for (int c = 0; c < fetch.format.channels; ++c)
    rows[c] = fetch.values[c] == ir::none ? nullptr : rows_[fetch.values[c]];
  Reader& reader = readers_[step.fetch];
  const Size size = reader.view().size;
  reader.read_band(band_, number(step.args[2]), fold_of(step.args[0], size.width), fold_of(step.args[1], size.height),
                   rows);
}

void Machine::fetch(const Step& step, int lanes) {
  const Fetch& fetch = code_.fetches[step.fetch];
  const device::View& view = bindings_->buffers[fetch.buffer];
  Reader& reader = readers_[step.fetch];
  const auto coordinates = [&](int k) {
    return Coordinates{static_cast<const i32*>(rows_[step.args[k]]), code_.is_wide(step.args[k])};
  };
  std::byte* first = nullptr;
  if (fetch.straight) first = reader.approach(x_, fetch.direct ? y_ : coordinates(1)[0], coordinates(2)[0], lanes);
  const bool may_lend = fetch.straight && fetch.as_stored;
  // A skipped step would leave the last strip's memory in place, which may be shorter.
  const bool lends = may_lend && step.guard == ir::none && fetch.has_runs(view) && may_borrow(fetch.pixel_bytes);
  Rows rows{};
  for (int c = 0; c < fetch.format.channels; ++c) {
    const Id id = fetch.values[c];
    if (id == ir::none) continue;
    if (may_lend) rows_[id] = lends ? first + c * view.strides.plane : own_row(id);
    rows[c] = rows_[id];
    if (lanes == long_strip_lanes) scratch_.prefetcher.accompany(first + c * view.strides.plane, fetch.pixel_bytes);
  }
  if (fetch.shifted) {
    const ir::Instruction& fold = code_.program[step.args[0]];
    const auto operand = [&](int k) { return *static_cast<const i32*>(rows_[fold.args[k]]); };
    return reader.read_shifted(fetch.address(view, 0, coordinates(1)[0], coordinates(2)[0]), operand(0) + fetch.offset,
                               {operand(1), fold.imm[0]}, rows, lanes + fetch.reach);
  }
  if (!step.wide) {
    const std::byte* pixel = fetch.address(view, coordinates(0)[0], coordinates(1)[0], coordinates(2)[0]);
    return lanes == 1 ? reader.read_run(pixel, rows, 1) : reader.read_repeated(pixel, rows);
  }
  if (fetch.slide != ir::none) reader.slide_to(*static_cast<const i32*>(rows_[fetch.slide]));
  if (!fetch.straight) return reader.read({coordinates(0), coordinates(1), coordinates(2)}, rows, lanes);
  if (!lends) reader.read_run(first, rows, lanes);
}

}  // namespace onepass::cpu
