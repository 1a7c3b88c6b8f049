// From the sizes and addresses of one call to a variant of the kernel and a grid.
#pragma once

#include "cuda/tiling.hpp"
#include "device/queue.hpp"

namespace onepass::cuda {

/// `variant` without the assumptions that the bindings break.
Variant narrowed(Variant variant, const plan::Kernel& kernel, const Tiling& tiling, const device::Bindings& bindings);

struct LaunchShape {
  /// The size that the loops cover; dense rows may be joined into one.
  Size size;
  std::array<unsigned, 2> grid{1, 1};
  std::array<unsigned, 2> block{1, 1};
  int band_rows = 0;
  int strip_columns = 0;
};

/// `resident_blocks` is how many blocks the GPU runs at once.
LaunchShape choose_launch_shape(const plan::Kernel& kernel, const Tiling& tiling, Variant variant,
                                const device::Bindings& bindings, i64 items, i64 resident_blocks);

}  // namespace onepass::cuda
