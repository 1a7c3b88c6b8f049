#include "cuda/launch_shape.hpp"

#include <algorithm>
#include <climits>

#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/kernels/frame.hpp"

namespace onepass::cuda {
namespace {
using plan::Skeleton;

constexpr i64 min_band_rows = 2;

/// Into how many parts to cut `length`, given `copies` of it, so that each part is at most `max_part` long and all
/// the parts together fill whole waves of `resident` workers.
i64 parts_for_whole_waves(i64 length, i64 copies, i64 resident, i64 max_part) {
  const i64 waves = ceil_div(ceil_div(length, max_part) * copies, resident);
  const i64 parts = std::clamp<i64>(waves * resident / copies, 1, length);
  return ceil_div(length, ceil_div(length, parts));
}

LaunchShape map_shape(const Tiling& tiling, Variant variant, Size size, i64 items, i64 resident) {
  if (variant.one_row) size = {size.width * size.height, 1};
  const i64 runs = std::max<i64>(ceil_div(size.width, tiling.pixels), 1);
  if (variant.one_row) {
    const i64 blocks = parts_for_whole_waves(ceil_div(runs, tiling.threads), items, resident, tiling.max_turns);
    return {size, {static_cast<unsigned>(std::min<i64>(blocks, max_grid_columns)), 1}, {block_threads, 1}};
  }
  // A tall block shares the source rows that it gathers from; a wide one reads longer stretches of memory.
  i64 columns = block_columns_of(tiling, variant) != 0 ? block_columns_of(tiling, variant) : warp_lanes;
  while (tiling.max_turns == 1 && !variant.listed && columns < tiling.threads &&
         round_up(runs, 2 * columns) == round_up(runs, columns))
    columns *= 2;
  const i64 rows = tiling.threads / columns;
  const i64 across = ceil_div(runs, columns);
  const i64 down =
      parts_for_whole_waves(std::max<i64>(ceil_div(size.height, rows), 1), across * items, resident, tiling.max_turns);
  return {size,
          {static_cast<unsigned>(across), static_cast<unsigned>(std::min<i64>(down, max_grid_rows))},
          {static_cast<unsigned>(columns), static_cast<unsigned>(rows)}};
}

LaunchShape window_shape(const Tiling& tiling, Size size, i64 items, i64 resident) {
  const i64 strips = ceil_div(size.width, i64{tiling.storing_lanes} * tiling.pixels);
  const i64 bands = parts_for_whole_waves(size.height, strips * items, resident, tiling.band_rows);
  const i64 rows =
      round_up(std::max({ceil_div(size.height, bands), ceil_div(size.height, max_grid_rows), min_band_rows}),
               tiling.unrolled_rows);
  return {size,
          {static_cast<unsigned>(strips), static_cast<unsigned>(ceil_div(size.height, rows))},
          {warp_lanes, 1},
          static_cast<int>(rows)};
}

/// `step` is about the source columns for each of the result's.
LaunchShape strip_shape(const Tiling& tiling, Variant variant, Size size, double step, i64 items, i64 resident) {
  constexpr i64 min_busy_lanes = 12;
  const int span = warp_lanes * tiling.pixels;
  const auto fitting =
      static_cast<i64>(std::clamp<double>((span - tiling.pixels - variant.taps - 1) / step + 1, 1, span));
  // A last turn with few lanes at work costs more than it gives.
  const i64 columns =
      fitting > warp_lanes && fitting % warp_lanes < min_busy_lanes ? fitting / warp_lanes * warp_lanes : fitting;
  const i64 strips = ceil_div(size.width, columns);
  const i64 bands = parts_for_whole_waves(size.height, strips * items, resident, tiling.band_rows);
  const i64 rows = std::max(ceil_div(size.height, bands), min_band_rows);
  return {
      size,
      {static_cast<unsigned>(strips), static_cast<unsigned>(std::min<i64>(ceil_div(size.height, rows), max_grid_rows))},
      {warp_lanes, 1},
      static_cast<int>(rows),
      static_cast<int>(columns)};
}

}  // namespace

Variant narrowed(Variant variant, const plan::Kernel& kernel, const Tiling& tiling, const device::Bindings& bindings) {
  for (std::size_t k = 0; k < kernel.buffers.size(); ++k) {
    const auto& [data, strides, size, items] = bindings.buffers[k];
    variant.strided = variant.strided || !has_runs(kernel.buffers[k].format, strides);
    const i64 step = pixel_step(kernel.buffers[k].format) + strides.gap;
    variant.huge =
        variant.huge || strides.row < 0 || strides.row * size.height + std::abs(step) * size.width > UINT_MAX;
    const bool uses_rows = size.height > 1 && !(variant.one_row && kernel.ignores_rows);
    const i64 offsets = static_cast<i64>(reinterpret_cast<std::uintptr_t>(data)) | (uses_rows ? strides.row : 0) |
                        (kernel.buffers[k].format.planar ? strides.plane : 0) |
                        (kernel.buffers[k].format.batched ? strides.item : 0);
    if (offsets % tiling.alignments[k] != 0)
      (kernel.buffers[k].written ? variant.aligned_stores : variant.aligned_loads) = false;
  }
  if (kernel.skeleton == Skeleton::resample) {
    const i64 taps = std::max(bindings.buffers[kernel.columns.weights].size.height,
                              bindings.buffers[kernel.rows.weights].size.height);
    // Where few source rows are used twice, a strip has nothing to save.
    const bool sparse = 2 * bindings.params[kernel.source_width] > 5 * bindings.size.width;
    const bool few = !sparse && taps <= tiling.max_strip_taps;
    variant.taps = std::max(variant.taps, few ? static_cast<int>(taps) : Variant::many_taps);
  }
  return variant;
}

LaunchShape choose_launch_shape(const plan::Kernel& kernel, const Tiling& tiling, Variant variant,
                                const device::Bindings& bindings, i64 items, i64 resident_blocks) {
  const Skeleton skeleton = kernel.skeleton;
  const Size size = bindings.size;
  if (in_strips(tiling, variant)) {
    const auto step = static_cast<double>(bindings.params[kernel.source_width]) / static_cast<double>(size.width);
    return strip_shape(tiling, variant, size, step, items, resident_blocks);
  }
  if (skeleton == Skeleton::window) return window_shape(tiling, size, items, resident_blocks);
  if (skeleton != Skeleton::resample) return map_shape(tiling, variant, size, items, resident_blocks);
  const i64 across = ceil_div(size.width, resample_columns);
  const i64 down =
      parts_for_whole_waves(ceil_div(size.height, resample_rows), across * items, resident_blocks, tiling.max_turns);
  return {size,
          {static_cast<unsigned>(across), static_cast<unsigned>(std::min<i64>(down, max_grid_rows))},
          {block_threads, 1}};
}

}  // namespace onepass::cuda
