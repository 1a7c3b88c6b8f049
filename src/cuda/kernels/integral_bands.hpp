// How an integral image is cut into bands of rows. The host and NVRTC both compile this text, so it includes nothing.
#pragma once

namespace onepass::cuda {

/// The first band is the short one, so that the others have room for their sums.
struct Bands {
  int rows;
  int count;
  int height;
};

}  // namespace onepass::cuda
