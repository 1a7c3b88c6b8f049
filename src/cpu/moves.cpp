#include "cpu/moves.hpp"

#include <algorithm>

#include "base/element.hpp"
#include "cpu/compiled.hpp"
#include "ir/narrow.hpp"

namespace onepass::cpu {
namespace {
using ir::Id;
using ir::Op;

enum Output { x_output, y_output, item_output, kept_output, row_kept_output, colour_output };

/// The part of a condition that differs between lanes, and the part that holds for a whole row.
std::array<Id, 2> split_condition(ir::Program& program, Id condition) {
  const auto [a, b, c] = program[condition].args;
  if (program[condition].op == Op::bit_and && program[a].varies == ir::by_column && program[b].varies == ir::by_row)
    return {a, b};
  program.code.push_back({.op = Op::constant, .type = ir::Scalar::boolean, .facts = {1, 1, true}});
  return {condition, program.size() - 1};
}

}  // namespace

std::optional<Moves> Moves::find(const plan::Kernel& kernel) {
  if (kernel.skeleton != plan::Skeleton::map || kernel.stores.size() != 1 || kernel.counts() || kernel.ignores_rows ||
      !kernel.tables.outputs.empty()) {
    return std::nullopt;
  }
  ir::Program program = kernel.stages[0].program;
  const std::vector<Id> channels = program.outputs;
  const ir::Instruction head = program[channels[0]];
  const bool paints = head.op == Op::select;
  const Id first = paints ? head.args[1] : channels[0];
  if (program[first].op != Op::load) return std::nullopt;
  program.outputs.assign(program[first].args.begin(), program[first].args.end());
  if (paints) std::ranges::copy(split_condition(program, head.args[0]), std::back_inserter(program.outputs));
  for (int c = 0; c < std::ssize(channels); ++c) {
    const ir::Instruction& channel = program[channels[c]];
    if (paints && (channel.op != Op::select || channel.args[0] != head.args[0] ||
                   program[channel.args[2]].varies != ir::uniform)) {
      return std::nullopt;
    }
    const ir::Instruction& load = paints ? program[channel.args[1]] : channel;
    if (load.op != Op::load || load.args != program[first].args || load.imm != std::array{program[first].imm[0], c, 0})
      return std::nullopt;
    if (paints) program.outputs.push_back(channel.args[2]);
  }
  const Fetch source(kernel, program, first);
  const Access result(kernel, kernel.stores[0].buffer);
  if (source.direct || source.format.type != result.format.type || source.pixel_bytes != result.pixel_bytes ||
      source.format.channels != result.format.channels || (paints && !(program[head.args[0]].varies & ir::by_column))) {
    return std::nullopt;
  }
  ir::OutputTypes types = own_types(program);
  if (paints) types[kept_output] = ir::Scalar::u8;
  return Moves{source, result, Code(narrowed(program, types), kernel, Code::Use::bare_outputs),
               find_encode(head.type, result.format.type)};
}

Mover::Mover(const Compiled& compiled, const device::Bindings& bindings)
    : serial(compiled.serial), moves_(*compiled.moves), machine_(moves_.places, scratch_, compiled.strip) {
  bind(bindings);
}

bool Mover::bind(const device::Bindings& bindings) {
  view_ = bindings.buffers[moves_.result.buffer];
  machine_.bind(bindings);
  reader_.emplace(moves_.source, bindings.buffers[moves_.source.buffer], scratch_);
  coloured_item_ = -1;
  return true;
}

i64 Mover::run_row(i64 top, i64 y) {
  if (!moves_.places.takes_rows_in_lanes) {
    machine_.run_row(y);
    return 0;
  }
  const i64 lane = (y - top) % block_lanes;
  if (lane == 0) machine_.run_rows_in_lanes(y);
  return lane;
}

void Mover::move(const Rect& rect, i64 item) {
  const auto count = static_cast<int>(rect.width);
  const Code& code = moves_.places;
  const std::span<void* const> outputs = machine_.outputs();
  i64 row_lane = 0;
  const auto coordinates = [&](Output k) {
    const bool wide = code.is_wide(code.program.outputs[k]);
    return Coordinates{static_cast<const i32*>(outputs[k]) + (wide ? 0 : row_lane), wide};
  };
  machine_.begin_item(item);
  if (machine_.begin_strip(rect.x, count)) reader_->begin_strip();
  const auto varies = [&](Output k) { return code.program[code.program.outputs[k]].varies; };
  if (outputs.size() == kept_output && varies(x_output) == ir::by_row && varies(y_output) == ir::by_column &&
      varies(item_output) == ir::uniform) {
    return move_turned(rect, item);
  }
  for (i64 y = rect.y; y < rect.y + rect.height; ++y) {
    row_lane = run_row(rect.y, y);
    std::byte* run = moves_.result.address(view_, rect.x, y, item);
    const bool paints = outputs.size() > kept_output;
    if (paints && item != coloured_item_) spread_colour(item);
    const auto* kept = paints ? static_cast<const u8*>(outputs[kept_output]) : nullptr;
    if (paints && (coordinates(row_kept_output)[0] == 0 || std::memchr(kept, 1, count) == nullptr)) {
      paint(run, 0, count);
      continue;
    }
    reader_->copy({coordinates(x_output), coordinates(y_output), coordinates(item_output)}, run, view_.strides.plane,
                  count);
    const auto next = [&](i64 lane, int value) {
      const auto* found = paints ? static_cast<const u8*>(std::memchr(kept + lane, value, count - lane)) : nullptr;
      return found != nullptr ? found - kept : count;
    };
    for (i64 first = next(0, 0); first < count;) {
      const i64 last = next(first, 1);
      paint(run, first, last);
      first = next(last, 0);
    }
  }
}

/// Each row reads down a column, and its neighbours read the same cache lines. In small blocks they find those in L1.
void Mover::move_turned(const Rect& rect, i64 item) {
  constexpr int block_side = 32;
  const device::View& source = reader_->view();
  const auto output = [&](Output k) { return static_cast<const i32*>(machine_.outputs()[k]); };
  const i64 block_bytes = i64{block_side} * moves_.result.pixel_bytes;
  for (i64 top = rect.y; top < rect.y + rect.height; top += block_side) {
    const i64 height = std::min<i64>(block_side, rect.y + rect.height - top);
    std::array<i32, block_side> columns{};
    for (i64 row = 0; row < height; ++row) {
      const i64 lane = run_row(rect.y, top + row);
      columns[row] = output(x_output)[lane];
    }
    const i64 left = std::min(columns[0], columns[height - 1]);
    for (i64 plane = 0; plane < plane_count(moves_.result.format); ++plane) {
      const std::byte* base = source.data + plane * source.strides.plane;
      const std::byte* corner =
          moves_.source.address(source, left, 0, *output(item_output)) + plane * source.strides.plane;
      for (int first = 0; first < rect.width; first += block_side) {
        const auto last = static_cast<int>(std::min<i64>(first + block_side, rect.width));
        for (i64 row = 0; row < height; ++row) {
          std::byte* run = moves_.result.address(view_, rect.x, top + row, item) + plane * view_.strides.plane;
          if (last + row < rect.width) {
            // A row of the next block, on each side.
            Prefetcher::request_now(corner + output(y_output)[last + row] * source.strides.row, block_bytes);
            Prefetcher::request_now(run + i64{last} * moves_.result.pixel_bytes, block_bytes);
          }
          const Places at{{&columns[row], false}, {output(y_output), true}, {output(item_output), false}};
          moves_.source.gather(run, base, source.strides, at, first, last, columns[row] + 1 < source.size.width);
        }
      }
    }
  }
}

void Mover::spread_colour(i64 item) {
  coloured_item_ = item;
  const Access& result = moves_.result;
  const i64 channel_step = result.format.planar ? PixelScratch::plane_bytes : result.element_bytes;
  const i64 bytes = std::min<i64>(view_.size.width, max_strip_lanes) * result.pixel_bytes;
  for (int c = 0; c < result.format.channels; ++c)
    moves_.encode_colour(machine_.outputs()[colour_output + c], &scratch_.packed[c * channel_step], 1);
  for (i64 plane = 0; plane < plane_count(result.format); ++plane) {
    std::byte* start = &scratch_.packed[plane * PixelScratch::plane_bytes];
    for (i64 done = result.pixel_bytes; done < bytes; done *= 2)
      std::memcpy(start + done, start, std::min(done, bytes - done));
  }
}

void Mover::paint(std::byte* run, i64 first, i64 last) const {
  const Access& result = moves_.result;
  for (i64 plane = 0; plane < plane_count(result.format); ++plane) {
    std::memcpy(run + plane * view_.strides.plane + first * result.pixel_bytes,
                &scratch_.packed[plane * PixelScratch::plane_bytes], (last - first) * result.pixel_bytes);
  }
}

}  // namespace onepass::cpu
