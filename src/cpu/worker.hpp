// What one thread needs to run a kernel's tiles: a machine per stage, and the sinks behind the last.
#pragma once

#include <deque>

#include "cpu/machine.hpp"
#include "cpu/totals.hpp"

namespace onepass::cpu {

/// A kernel arranged for the interpreter.
struct Compiled {
  explicit Compiled(std::shared_ptr<const plan::Kernel> source);

  std::shared_ptr<const plan::Kernel> kernel;
  std::vector<Writer> writers;
  std::vector<Writer> finish_writers;
  std::vector<Code> stages;
  Code tables;
  Code finish;
  /// One per accumulator.
  std::vector<Folds> folds;
  int strip = strip_lanes;
};

struct Tile {
  i64 item;
  Rect rect;
};

class Worker {
 public:
  Worker(const Compiled& compiled, const device::Bindings& bindings);

  const plan::Kernel& kernel() const { return *compiled_.kernel; }
  int strip() const { return compiled_.strip; }
  const device::Bindings& bindings() const { return bindings_; }
  Machine& stage(std::size_t index) { return machines_[index]; }

  /// `totals` receives the tile's, one per accumulator.
  void begin_tile(const Tile& tile, std::span<Total> totals);
  /// Passes the last stage's row to the sinks.
  void emit(i64 x, i64 y);
  void end_tile();

  void finish_item(i64 item, std::span<const Total> totals);

 private:
  void count_bins(std::span<void* const> outputs, int lanes);
  i64* counts_of(int channel) const;

  const Compiled& compiled_;
  const device::Bindings& bindings_;
  PixelScratch scratch_;
  std::deque<Machine> machines_;
  std::optional<Machine> tables_;
  i64 item_ = -1;
  std::span<Total> totals_;
  /// The tile's histogram, unless it has more bins than a tile has pixels.
  std::vector<u32> counts_;
};

// The skeletons.
void run_map(Worker& worker, const Tile& tile);
void run_windows(Worker& worker, const Tile& tile);
void run_resample(Worker& worker, const Tile& tile);
void run_loop(Worker& worker, const Tile& tile);

}  // namespace onepass::cpu
