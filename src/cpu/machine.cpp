#include "cpu/machine.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/shape.hpp"

namespace onepass::cpu {
using ir::Id;
using ir::Op;

void fill(void* row, ir::Scalar type, Number value, int count) {
  visit_scalar(type, [&]<class T>(T) { std::fill_n(static_cast<T*>(row), count, static_cast<T>(value)); });
}

Machine::Machine(const Code& code, const device::Bindings& bindings, PixelScratch& scratch)
    : code_(code),
      bindings_(bindings),
      scratch_(scratch),
      memory_(hwy::AllocateAligned<std::byte>(code.bytes + 1)),
      rows_(code.offsets.size()),
      columns_(code.fetches.size()),
      outputs_(code.program.outputs.size()) {
  if (!memory_) throw std::bad_alloc();
  std::memset(memory_.get(), 0, code.bytes);
  std::ranges::transform(code.offsets, rows_.begin(), [&](std::size_t offset) { return &memory_[offset]; });
}

void Machine::begin_item(i64 item) {
  if (item == item_) return;
  item_ = item;
  lanes_ = 0;
  run(code_.per_item);
}

void Machine::begin_strip(i64 x, int lanes) {
  if (x == x_ && lanes == lanes_) return;
  x_ = x;
  lanes_ = lanes;
  columns_.assign(code_.fetches.size(), std::nullopt);
  run(code_.per_strip);
}

void Machine::run_row(i64 y, std::span<void* const> inputs, int origin) {
  const ir::Program& program = code_.program;
  y_ = y;
  for (const Id delay : code_.delays) std::swap(rows_[delay], rows_[program[delay].args[0]]);
  for (const Id id : code_.inputs) {
    const auto [index, dx, dy] = program[id].imm;
    rows_[id] = static_cast<std::byte*>(inputs[index]) + i64{origin + dx} * ir::size_of(program[id].type);
  }
  run(code_.per_row);
  std::ranges::transform(program.outputs, outputs_.begin(), [&](Id id) { return rows_[id]; });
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
    const int lanes = step.wide ? lanes_ : block_lanes;
    if (step.kernel != nullptr) {
      const auto [a, b, c] = step.operands;
      step.kernel({rows_[step.id], {rows_[a], rows_[b], rows_[c]}, lanes}, step.steps);
    } else if (step.convert != nullptr) {
      step.convert(rows_[step.args[0]], rows_[step.id], lanes);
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
    case Op::param: return fill(integers, instruction.type, bindings_.params[imm]);
    case Op::x: return std::iota(integers, integers + lanes, static_cast<i32>(x_));
    case Op::long_x: return std::iota(static_cast<i64*>(rows_[step.id]), static_cast<i64*>(rows_[step.id]) + lanes, x_);
    case Op::y: return std::fill(integers, integers + lanes, static_cast<i32>(y_));
    case Op::item: return std::fill(integers, integers + lanes, static_cast<i32>(item_));
    case Op::counter: return std::fill(integers, integers + lanes, counters.at(imm));
    case Op::load: return fetch(step, lanes);
    default: break;
  }
  const auto* table = static_cast<const i32*>(tables[imm]);
  const auto* index = static_cast<const u8*>(rows_[step.args[0]]);
  auto* entries = static_cast<u8*>(rows_[step.id]);
#pragma GCC unroll 8
  for (int i = 0; i < lanes; ++i) entries[i] = table[index[i]];
}

void Machine::fetch(const Step& step, int lanes) {
  const Fetch& fetch = code_.fetches[step.fetch];
  const device::View& view = bindings_.buffers[fetch.buffer];
  Rows rows{};
  std::ranges::transform(fetch.values, rows.begin(), [&](Id id) { return id == ir::none ? nullptr : rows_[id]; });
  const auto coordinates = [&](int k) {
    return Coordinates{static_cast<const i32*>(rows_[step.args[k]]), code_.is_wide(step.args[k])};
  };
  if (!has_runs(fetch.format, view.strides)) {
    const auto pixel = [&](int lane) {
      return pixel_address(view, fetch.format, fetch.direct ? x_ + lane : coordinates(0)[lane],
                           fetch.direct ? y_ : coordinates(1)[lane], coordinates(2)[lane]);
    };
    fetch_strided(fetch, view, pixel, rows, lanes, scratch_);
  } else if (fetch.direct) {
    fetch_run(fetch, view, pixel_address(view, fetch.format, x_, y_, coordinates(2)[0]), rows, lanes, scratch_);
  } else {
    std::optional<Columns>& columns = columns_[step.fetch];
    if (!columns || code_.program[step.args[0]].varies != ir::by_column) {
      columns = survey(coordinates(0), lanes, view.size.width, coordinates(1).wide || coordinates(2).wide);
    }
    fetch_scattered(fetch, view, {coordinates(0), coordinates(1), coordinates(2)}, *columns, rows, lanes, scratch_);
  }
}

}  // namespace onepass::cpu
