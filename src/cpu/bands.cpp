#include "cpu/bands.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/worker.hpp"

namespace onepass::cpu {
namespace {
using ir::Id;
using ir::Op;

/// What a band's values may take.
constexpr i64 band_budget = 96 << 10;
/// Longer rows make up for their steps' start, and stay in a nearer cache.
constexpr i64 max_row_bytes = 8 << 10;
/// Each band computes its halo anew.
constexpr i64 least_rows_per_halo_row = 4;

/// Repeats the image's outermost columns and rows over the rest of the band.
void replicate_edges(void* values, int lane_bytes, const Band& band, Size size) {
  const i64 last_column = size.width - 1 - band.x;
  for (i64 lane = 0; lane < -band.x; ++lane) copy_column(values, lane_bytes, band, -band.x, lane);
  for (i64 lane = last_column + 1; lane < band.width; ++lane) copy_column(values, lane_bytes, band, last_column, lane);
  const i64 row_bytes = i64{band.pitch} * lane_bytes;
  auto* first = static_cast<std::byte*>(values);
  for (i64 row = 0; row < band.rows; ++row) {
    const i64 edge = std::clamp<i64>(band.y + row, 0, size.height - 1) - band.y;
    if (edge != row) std::memcpy(first + row * row_bytes, first + edge * row_bytes, row_bytes);
  }
}

/// Runs the stages up to `k`, so that its outputs hold `band`.
void provide(Worker& worker, std::size_t k, const Band& band) {  // NOLINT(misc-no-recursion): once for each stage
  const std::vector<plan::Stage>& stages = worker.kernel().stages;
  const graph::Reach& reach = stages[k].reach;
  const int halo_rows = reach.above + reach.below;
  if (k != 0)
    provide(worker, k - 1,
            {band.x - reach.left, band.y - reach.above, band.width + reach.left + reach.right, band.rows + halo_rows,
             band.pitch});
  Machine& machine = worker.stage(k);
  machine.run_band({band.x, band.y - halo_rows, band.width, band.rows + halo_rows, band.pitch},
                   k == 0 ? std::span<void* const>() : worker.stage(k - 1).outputs(), reach.left);
  machine.skip_lanes(halo_rows * band.pitch);
  if (k == 0 || k + 1 == stages.size()) return;  // the first stage applies its own border
  const int lane_bytes = ir::size_of(machine.program()[machine.program().outputs[0]].type);
  for (void* output : machine.outputs()) replicate_edges(output, lane_bytes, band, worker.bindings().size);
}

}  // namespace

bool runs_in_bands(const ir::Program& program) {
  const auto is_uniform = [&](Id id) { return id == ir::none || program[id].varies == ir::uniform; };
  const auto is_place = [&](Id id, Op axis) {
    const auto [coordinate, size, unused] = program[id].args;
    return program[id].op == axis || (program[id].op == Op::fold && program[coordinate].op == axis && is_uniform(size));
  };
  const auto is_pixels = [&](Id id) { return is_uniform(id) || program[id].varies == ir::by_pixel; };
  for (Id id = 0; id < program.size(); ++id) {
    const auto [a, b, c] = program[id].args;
    const bool fits = program[id].op == Op::load && !is_uniform(id)
                          ? is_place(a, Op::x) && is_place(b, Op::y) && is_uniform(c)
                          : is_place(id, Op::x) || is_place(id, Op::y) ||
                                (is_pixels(id) && std::ranges::all_of(program[id].args, is_pixels));
    if (!fits) return false;
  }
  return std::ranges::all_of(program.outputs, is_pixels);
}

std::optional<Bands> Bands::choose(const Compiled& compiled, const device::Bindings& bindings) {
  if (compiled.band_stages.empty() || bindings.size.width == 0) return std::nullopt;
  // Delayed bytes are quicker to read if they start on a cache line, which a short row has no room for.
  const i64 lanes = bindings.size.width + compiled.halo;
  const i64 pitch = round_up(lanes, lanes > i64{4} * cache_line_bytes ? cache_line_bytes : cache_line_bytes / 4);
  i64 row_bytes = 0;
  int halo_rows = 0;
  for (const Code& code : compiled.band_stages) row_bytes += code.lane_bytes * pitch;
  for (const plan::Stage& stage : compiled.kernel->stages) halo_rows += stage.reach.above + stage.reach.below;
  const i64 rows = std::min(band_budget / std::max<i64>(row_bytes, 1) - halo_rows, bindings.size.height);
  if (pitch > max_strip_lanes || row_bytes > max_row_bytes || rows < 1 || rows < least_rows_per_halo_row * halo_rows ||
      works_in_place(*compiled.kernel, bindings)) {
    return std::nullopt;
  }
  return Bands{static_cast<int>(pitch), static_cast<int>(rows), halo_rows};
}

void copy_column(void* values, int lane_bytes, const Band& band, i64 from, i64 to) {
  const auto copy = [first = static_cast<std::byte*>(values), pitch = band.pitch, rows = band.rows, from,
                     to](auto bytes) {
    for (i64 row = 0; row < rows; ++row)
      std::memcpy(first + (row * pitch + to) * bytes, first + (row * pitch + from) * bytes, bytes);
  };
  switch (lane_bytes) {
    case 1: return copy(std::integral_constant<int, 1>());
    case 2: return copy(std::integral_constant<int, 2>());
    case 4: return copy(std::integral_constant<int, 4>());
    default: return copy(lane_bytes);
  }
}

void run_bands(Worker& worker, const Tile& tile) {
  const Bands& bands = *worker.bands();
  const std::size_t last = worker.kernel().stages.size() - 1;
  const auto [left, top, width, height] = tile.rect;
  const i64 step = ceil_div(height, ceil_div(height, bands.rows));
  for (i64 y = top; y < top + height; y += step) {
    const Band band{0, static_cast<i32>(y), static_cast<int>(width), static_cast<int>(std::min(step, top + height - y)),
                    bands.pitch};
    provide(worker, last, band);
    worker.emit(band);
  }
}

}  // namespace onepass::cpu
