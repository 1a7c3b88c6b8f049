// What one thread needs to run a kernel's tiles: a machine per stage, and the sinks behind the last.
#pragma once

#include "cpu/compiled.hpp"
#include "cpu/tile_grid.hpp"
#include "cpu/totals.hpp"

namespace onepass::cpu {

class Worker {
 public:
  Worker(const Compiled& compiled, const device::Bindings& bindings);

  /// Starts afresh on these, unless they need other rows than it has. Says whether it did.
  bool bind(const device::Bindings& bindings);

  const std::optional<Bands>& bands() const { return bands_; }
  const plan::Kernel& kernel() const { return *compiled_.kernel; }
  /// The lanes of a map's next strip, given how many are left in the row.
  int strip(i64 rest) const;
  const device::Bindings& bindings() const { return *bindings_; }
  Machine& stage(std::size_t index) { return machines_[index]; }

  /// `totals` receives the tile's, one per accumulator.
  void begin_tile(const Tile& tile, std::span<Total> totals);
  /// Whether the tile lies right below the one before, so that windows still hold the rows above it.
  bool goes_on() const { return goes_on_; }
  /// Lets the last stage, if it has no delays, compute its next row in the stores' arrays.
  void aim(i64 x, i64 y);
  /// If the row at `x` and `y` just took one chain from arrays to arrays, does the same in the next `count` rows. Says
  /// whether it did.
  bool run_rows_below(i64 x, i64 y, i64 count);
  /// Passes the last stage's row to the sinks.
  void emit(i64 x, i64 y);
  void emit(const Band& band);
  /// Adds what it has counted to the histogram.
  void flush_counts();

  void finish_item(i64 item, std::span<const Total> totals);

  const std::uint64_t serial;

 private:
  void emit(i64 x, i64 y, int lanes);
  void count_bins(std::span<void* const> outputs, int lanes);
  i64* counts_of(int channel) const;

  const Compiled& compiled_;
  const device::Bindings* bindings_ = nullptr;
  int strip_;
  std::optional<Bands> bands_;
  bool takes_long_strips_ = false;
  PixelScratch scratch_;
  std::vector<Machine> machines_;
  std::optional<Machine> tables_;
  std::optional<Machine> finish_;
  /// The finish's inputs: each accumulator's value and position.
  std::vector<std::array<i128, block_lanes>> total_rows_;
  std::vector<void*> finish_inputs_;
  /// For each writer.
  std::vector<Prefetcher::Trail> trails_;
  std::vector<Cursor> cursors_;
  i64 item_ = -1;
  Rect rect_;
  bool goes_on_ = false;
  std::span<Total> totals_;
  /// The item's histogram so far, unless it has too many bins.
  std::vector<i64> counts_;
};

/// Whether an array is both read and written.
bool works_in_place(const plan::Kernel& kernel, const device::Bindings& bindings);

// The skeletons.
void run_map(Worker& worker, const Tile& tile);
void run_windows(Worker& worker, const Tile& tile);
void run_bands(Worker& worker, const Tile& tile);
void run_resample(Worker& worker, const Tile& tile);
void run_loop(Worker& worker, const Tile& tile);

}  // namespace onepass::cpu
