#include "cpu/tiles.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "cpu/elementwise.hpp"

namespace onepass::cpu {
namespace {
using plan::Skeleton;

constexpr i64 tile_pixels = 1 << 16;

/// oneTBB's own allocator has locks that a forked child may inherit.
template <class T>
using PerThread = tbb::enumerable_thread_specific<std::unique_ptr<T>, std::allocator<std::unique_ptr<T>>>;

/// Never depends on the thread count, and for a float sum not on what was fused either.
Size tile_size(const Compiled& compiled, const device::Bindings& bindings) {
  const plan::Kernel& kernel = *compiled.kernel;
  const bool has_column_work =
      kernel.skeleton != Skeleton::map || compiled.moves || !compiled.stages[0].per_strip.empty();
  i64 width = has_column_work && !kernel.sums_floats() ? compiled.strip : tile_pixels;
  if (kernel.skeleton == Skeleton::resample) {
    // Keeps the source footprint of a row near a strip's length.
    const auto* starts = reinterpret_cast<const i32*>(bindings.buffers[kernel.columns.starts].data);
    const i64 footprint = starts[bindings.size.width - 1] - starts[0] + 1;
    width = std::clamp<i64>(width * bindings.size.width / footprint / block_lanes * block_lanes, block_lanes, width);
  }
  // With their halos the first stages' rows must not run into one more block of a chain.
  if (kernel.skeleton == Skeleton::window && bindings.size.width > width) {
    for (const plan::Stage& stage : kernel.stages) width -= stage.reach.left + stage.reach.right;
  }
  width = std::clamp<i64>(bindings.size.width, 1, width);
  if (kernel.skeleton == Skeleton::loop) return {width, 8};
  // A window first fills its rows, and a resample plans its columns, which a tall tile makes up for.
  const bool is_tall = kernel.skeleton == Skeleton::window || kernel.skeleton == Skeleton::resample;
  return {width, tile_pixels / (is_tall ? strip_lanes : std::max<i64>(width, strip_lanes))};
}

}  // namespace

void run_tiles(const Compiled& compiled, device::Bindings bindings) {
  constexpr std::array skeletons{run_map, run_windows, run_resample, run_loop};
  const plan::Kernel& kernel = *compiled.kernel;
  if (compiled.elementwise && bind_elementwise(kernel, *compiled.elementwise->kernel, bindings))
    return run_tiles(*compiled.elementwise, std::move(bindings));
  if (walks_one_row(kernel, bindings)) bindings.size = {bindings.size.width * bindings.size.height, 1};
  const Size size = bindings.size;
  const Size step = tile_size(compiled, bindings);
  const i64 across = std::max<i64>(ceil_div(size.width, step.width), 1);
  const i64 per_item = across * std::max<i64>(ceil_div(size.height, step.height), 1);

  const std::size_t accumulators = kernel.accumulators.size();
  std::vector<Total> totals;
  totals.reserve(accumulators * per_item * bindings.items);
  for (std::size_t k = 0; k < accumulators * per_item * bindings.items; ++k) {
    totals.emplace_back(kernel.accumulators[k % accumulators], compiled.folds[k % accumulators]);
  }
  const auto totals_of = [&](i64 tile) { return std::span(totals).subspan(tile * accumulators, accumulators); };

  // Tiles that follow each other down a strip share its column work.
  const i64 down = per_item / across;
  const bool goes_down = !kernel.sums_floats();
  const auto tile_at = [&](i64 index) {
    const i64 place = index % per_item;
    const i64 x = (goes_down ? place / down : place % across) * step.width;
    const i64 y = (goes_down ? place % down : place / across) * step.height;
    return Tile{index / per_item, {x, y, std::min(step.width, size.width - x), std::min(step.height, size.height - y)}};
  };
  if (compiled.moves && compiled.moves->suits(bindings)) {
    PerThread<Mover> movers([&] { return std::make_unique<Mover>(*compiled.moves, bindings, compiled.strip); });
    return in_parallel(i64{0}, per_item * bindings.items, [&](i64 index) {
      const Tile tile = tile_at(index);
      movers.local()->move(tile.rect, tile.item);
    });
  }

  PerThread<Worker> workers([&] { return std::make_unique<Worker>(compiled, bindings); });
  in_parallel(i64{0}, per_item * bindings.items, [&](i64 index) {
    const Tile tile = tile_at(index);
    Worker& worker = *workers.local();
    worker.begin_tile(tile, totals_of(index));
    skeletons.at(static_cast<std::size_t>(kernel.skeleton))(worker, tile);
  });
  for (const std::unique_ptr<Worker>& worker : workers) worker->flush_counts();

  if (accumulators == 0) return;
  in_parallel(i64{0}, bindings.items, [&](i64 item) {
    const std::span<Total> first = totals_of(item * per_item);
    for (i64 tile = 1; tile < per_item; ++tile) {
      for (std::size_t k = 0; k < accumulators; ++k) first[k].merge(totals_of(item * per_item + tile)[k]);
    }
    workers.local()->finish_item(item, first);
  });
}

}  // namespace onepass::cpu
