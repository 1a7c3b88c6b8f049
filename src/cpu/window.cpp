// The window skeleton. Each stage pulls rows from the one before it, over a strip wide enough for all that follow.
#include <algorithm>
#include <cstring>

#include "cpu/worker.hpp"

namespace onepass::cpu {
namespace {

class Windows {
 public:
  Windows(Worker& worker, const Rect& rect)
      : worker_(worker), stages_(worker.kernel().stages), size_(worker.bindings().size), places_(stages_.size()) {
    i64 x = rect.x;
    i64 lanes = rect.width;
    i64 y = rect.y;
    for (std::size_t k = stages_.size(); k-- > 0;) {
      const graph::Reach& reach = stages_[k].reach;
      worker.stage(k).begin_strip(x, static_cast<int>(lanes));
      if (worker.goes_on()) {
        // Each stage has yielded what the row above the tile needed.
        y = inside(k + 1 == stages_.size() ? y - 1 : y + stages_[k + 1].reach.below);
        places_[k] = {x, y + 1};
      } else {
        y = inside(y) - reach.above;
        places_[k] = {x, y - reach.below};
      }
      x -= reach.left;
      lanes += reach.left + reach.right;
    }
  }

  /// Runs stage `k` until it has yielded row `y`. Past the top or bottom, the edge row simply stays in its outputs.
  void provide(std::size_t k, i64 y) {
    Machine& machine = worker_.stage(k);
    if (k == 0) return machine.run_row(y);  // the first stage applies its own border
    const graph::Reach& reach = stages_[k].reach;
    for (i64& row = places_[k].next_row; row <= inside(y); ++row) {
      provide(k - 1, row + reach.below);
      machine.run_row(row, worker_.stage(k - 1).outputs(), reach.left);
    }
    if (k + 1 < stages_.size()) replicate_columns(k);
  }

 private:
  struct Place {
    i64 x;
    i64 next_row;
  };

  i64 inside(i64 y) const { return std::clamp<i64>(y, 0, size_.height - 1); }

  void replicate_columns(std::size_t k) {
    const ir::Program& program = worker_.stage(k).program();
    const i64 bytes = ir::size_of(program[program.outputs[0]].type);
    const i64 first = -places_[k].x;
    const i64 last = size_.width - 1 - places_[k].x;
    for (void* output : worker_.stage(k).outputs()) {
      auto* row = static_cast<std::byte*>(output);
      for (i64 lane = 0; lane < first; ++lane) std::memcpy(row + lane * bytes, row + first * bytes, bytes);
      for (i64 lane = last + 1; lane < worker_.stage(k).lanes(); ++lane)
        std::memcpy(row + lane * bytes, row + last * bytes, bytes);
    }
  }

  Worker& worker_;
  const std::vector<plan::Stage>& stages_;
  Size size_;
  std::vector<Place> places_;
};

}  // namespace

void run_windows(Worker& worker, const Tile& tile) {
  Windows windows(worker, tile.rect);
  for (i64 y = tile.rect.y; y < tile.rect.y + tile.rect.height; ++y) {
    windows.provide(worker.kernel().stages.size() - 1, y);
    worker.emit(tile.rect.x, y);
  }
}

}  // namespace onepass::cpu
