// The map and loop skeletons.
#include <cstring>

#include "cpu/worker.hpp"

namespace onepass::cpu {

void run_map(Worker& worker, const Tile& tile) {
  const auto [left, top, width, height] = tile.rect;
  Machine& machine = worker.stage(0);
  for (i64 y = top; y < top + height; ++y) {
    for (i64 x = left; x < left + width; x += machine.lanes()) {
      machine.begin_strip(x, worker.strip(left + width - x));
      worker.aim(x, y);
      machine.run_row(y);
      worker.emit(x, y);
    }
    if (y == top && height > 1 && machine.lanes() == width && worker.run_rows_below(left, top, height - 1)) return;
  }
}

void run_loop(Worker& worker, const Tile& tile) {
  const auto [x, top, width, height] = tile.rect;
  const ir::Program& start = worker.kernel().stages[0].program;
  const i64 used_bytes = width * ir::size_of(start[start.outputs[0]].type);
  const i64 row_bytes = round_up(used_bytes, chain_bytes);
  const auto values = static_cast<int>(start.outputs.size());
  const AlignedBytes memory = aligned_zeros(2 * row_bytes * values);
  std::vector<void*> state(values);
  std::vector<void*> next(values);
  for (int k = 0; k < values; ++k) {
    state[k] = &memory[2 * row_bytes * k];
    next[k] = &memory[2 * row_bytes * k + row_bytes];
  }
  const auto update = [&](Machine& machine, i64 y) {
    for (int k = 0; k < values; ++k) machine.redirect(k, next[k]);
    machine.run_row(y, state);
    for (int k = 0; k < values; ++k) {
      if (machine.outputs()[k] != next[k]) std::memcpy(next[k], machine.outputs()[k], used_bytes);
    }
    state.swap(next);
  };

  for (int stage = 0; stage < 3; ++stage) worker.stage(stage).begin_strip(x, static_cast<int>(width));
  const auto count = [&](int k) { return static_cast<int>(worker.bindings().params[worker.kernel().repeats[k]]); };
  const int inner_count = count(0);
  const int outer_count = count(1);

  for (i64 y = top; y < top + height; ++y) {
    update(worker.stage(0), y);
    for (int outer = 0; outer < outer_count; ++outer) {
      for (int inner = 0; inner < inner_count; ++inner) {
        worker.stage(1).counters[0] = inner;
        worker.stage(1).counters[1] = outer;
        update(worker.stage(1), y);
      }
    }
    worker.stage(2).run_row(y, state);
    worker.emit(x, y);
  }
}

}  // namespace onepass::cpu
