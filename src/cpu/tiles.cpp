#include "cpu/tiles.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "cpu/duration.hpp"
#include "cpu/elementwise.hpp"
#include "cpu/spare.hpp"

namespace onepass::cpu {
namespace {
using plan::Skeleton;

constexpr i64 tile_pixels = 1 << 16;

/// A `Hand` for each thread that takes part, or just one for the calling thread if that works `alone`.
template <class Hand>
class Crew {
 public:
  Crew(const Compiled& compiled, const device::Bindings& bindings, bool alone) {
    const auto make = [&compiled, &bindings] { return std::make_unique<Hand>(compiled, bindings); };
    if (!alone) {
      each_.emplace(make);
      return;
    }
    only_ = Spares<Hand>::take(compiled.serial);
    if (!only_ || !only_->bind(bindings)) only_ = make();
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    if (only_) Spares<Hand>::keep(std::move(only_));
  }

  template <class Work>
  void share(i64 count, const Work& work) {
    if (each_) return in_parallel(i64{0}, count, [&](i64 index) { work(*each_->local(), index); });
    for (i64 index = 0; index < count; ++index) work(*only_, index);
  }

  void for_each(void (Hand::*action)()) {
    if (!each_) return (*only_.*action)();
    for (const Owned& hand : *each_) (*hand.*action)();
  }

 private:
  using Owned = std::unique_ptr<Hand>;
  Owned only_;
  /// oneTBB's own allocator has locks that a forked child may inherit.
  std::optional<tbb::enumerable_thread_specific<Owned, std::allocator<Owned>>> each_;
};

/// Never depends on the thread count, and for a float sum not on what was fused either.
Size tile_size(const Compiled& compiled, const device::Bindings& bindings) {
  const plan::Kernel& kernel = *compiled.kernel;
  if (Bands::choose(compiled, bindings)) return {bindings.size.width, tile_pixels / strip_lanes};
  const bool has_column_work =
      kernel.skeleton != Skeleton::map || compiled.moves || !compiled.stages[0].per_strip.empty();
  i64 width = has_column_work && !kernel.sums_floats() ? compiled.strip : tile_pixels;
  if (kernel.skeleton == Skeleton::resample) {
    // Keeps the source footprint of a row near a strip's length.
    const auto* starts = reinterpret_cast<const i32*>(bindings.buffers[kernel.columns.starts].data);
    const i64 footprint = starts[bindings.size.width - 1] - starts[0] + 1;
    width = std::clamp<i64>(width * bindings.size.width / footprint / block_lanes * block_lanes, block_lanes, width);
  }
  // With their halos the first stages' rows must fit, and should not run into one more block of a chain.
  const auto has_chain = [](const Code& code) {
    return std::ranges::any_of(code.per_row, [](const Step& step) { return !step.links.empty(); });
  };
  if (compiled.halo > spare_halo_lanes ||
      (bindings.size.width > width && std::any_of(compiled.stages.begin(), compiled.stages.end() - 1, has_chain))) {
    width -= compiled.halo;
  }
  width = std::clamp<i64>(bindings.size.width, 1, width);
  if (kernel.skeleton == Skeleton::loop) return {width, 8};
  // A window first fills its rows, and a resample plans its columns, which a tall tile makes up for.
  const bool is_tall = kernel.skeleton == Skeleton::window || kernel.skeleton == Skeleton::resample;
  return {width, tile_pixels / (is_tall ? strip_lanes : std::max<i64>(width, strip_lanes))};
}

}  // namespace

Launch::Launch(std::shared_ptr<const Compiled> compiled, device::Bindings bindings)
    : compiled_(std::move(compiled)), form_(compiled_.get()), bindings_(std::move(bindings)) {
  if (form_->elementwise && bind_elementwise(kernel(), *form_->elementwise->kernel, bindings_))
    form_ = form_->elementwise.get();
  if (walks_one_row(kernel(), bindings_)) bindings_.size = {bindings_.size.width * bindings_.size.height, 1};
  is_brief_ = estimate_ns(*form_, bindings_) < hand_off_ns;
}

void Launch::run() const {
  constexpr std::array skeletons{run_map, run_windows, run_resample, run_loop};
  const Compiled& compiled = *form_;
  // Tiles that follow each other down a strip share its column work.
  const TileGrid grid(bindings_.size, tile_size(compiled, bindings_),
                      kernel().sums_floats() ? TileGrid::Order::across : TileGrid::Order::down);
  const i64 per_item = grid.per_item();
  const i64 tiles = per_item * bindings_.items;
  const bool alone = is_brief_ || tiles == 1;
  if (compiled.moves && compiled.moves->suits(bindings_)) {
    Crew<Mover> movers(compiled, bindings_, alone);
    return movers.share(tiles, [&](Mover& mover, i64 index) {
      const Tile tile = grid[index];
      mover.move(tile.rect, tile.item);
    });
  }

  const std::size_t accumulators = kernel().accumulators.size();
  std::vector<Total> totals;
  totals.reserve(accumulators * tiles);
  for (std::size_t k = 0; k < accumulators * tiles; ++k) {
    totals.emplace_back(kernel().accumulators[k % accumulators], compiled.folds[k % accumulators]);
  }
  const auto totals_of = [&](i64 tile) { return std::span(totals).subspan(tile * accumulators, accumulators); };

  Crew<Worker> workers(compiled, bindings_, alone);
  workers.share(tiles, [&](Worker& worker, i64 index) {
    const Tile tile = grid[index];
    worker.begin_tile(tile, totals_of(index));
    (worker.bands() ? run_bands : skeletons.at(static_cast<std::size_t>(kernel().skeleton)))(worker, tile);
  });
  workers.for_each(&Worker::flush_counts);

  if (accumulators == 0) return;
  workers.share(bindings_.items, [&](Worker& worker, i64 item) {
    const std::span<Total> first = totals_of(item * per_item);
    for (i64 tile = 1; tile < per_item; ++tile) {
      for (std::size_t k = 0; k < accumulators; ++k) first[k].merge(totals_of(item * per_item + tile)[k]);
    }
    worker.finish_item(item, first);
  });
}

}  // namespace onepass::cpu
