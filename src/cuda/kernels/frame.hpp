// The layout of a kernel's arguments, and the constants that launches share with the skeletons. The host and NVRTC both
// compile this text, so it includes nothing.
#pragma once

namespace onepass::cuda {

struct Frame {
  long long width;
  int height;
  /// A grid holds at most 65535 items, so a larger batch takes several launches.
  int first_item;
  /// For windows and resamples in strips: the rows that each warp slides down, and for the latter its columns.
  int band_rows;
  int strip_columns;
  /// The blocks that this item has; in a list, the grid is as large as any item's.
  unsigned grid_columns;
  unsigned grid_rows;
  /// For reductions: a counter per item, and the totals of each block.
  unsigned* tickets;
  void* partials;
};

struct BufferArgument {
  char* data;
  long long row;
  long long plane;
  long long item;
  long long column;
  int width;
  int height;
};

union ParamArgument {
  int i32;
  long long i64;
  float f32;
  double f64;
};

constexpr long long max_grid_columns = 0x7fffffff;
constexpr long long max_grid_rows = 65535;
constexpr int max_argument_bytes = 4096;
constexpr int warp_lanes = 32;
constexpr int block_threads = 256;
constexpr int resample_columns = 128;
constexpr int resample_rows = 8;
constexpr int accumulator_bytes = 32;

}  // namespace onepass::cuda
