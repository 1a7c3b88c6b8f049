// The part of nvJPEG that decodes batches.
#pragma once

#include <onepass/array.hpp>

#include "base/file.hpp"

namespace onepass::io {

struct JpegJob {
  Bytes file;
  /// As stored: gray or RGB, and the same for all of a batch.
  Shape shape;
};

/// Blocks until the pictures are on the GPU. Any thread may call it.
std::vector<Array> decode_with_nvjpeg(std::span<const JpegJob> jobs, Device device);

}  // namespace onepass::io
