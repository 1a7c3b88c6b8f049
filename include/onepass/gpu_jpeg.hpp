// Batches of JPEGs, decoded on a GPU by nvJPEG, which is loaded on first use. Link onepass::io for these.
#pragma once

#include <onepass/io.hpp>

namespace onepass {

struct GpuReadOptions {
  i64 max_pixels = ReadOptions().max_pixels;
  /// nvJPEG makes pixels up for most damage inside a file, so the CPU checks the coded data unless it is trusted.
  bool trusted = false;
};

/// An upright image for each file, on the stream's GPU. Returns once they are decoded, without waiting for the stream.
/// Files that are not baseline gray or YCbCr JPEGs are decoded as by `decode_array`.
std::vector<Array> decode_on_gpu(std::span<const std::span<const std::byte>> files, const Stream& stream,
                                 GpuReadOptions options = {});
std::vector<Array> read_on_gpu(std::span<const std::string> paths, const Stream& stream, GpuReadOptions options = {});

}  // namespace onepass
