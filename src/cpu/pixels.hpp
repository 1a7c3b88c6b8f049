// What reading and writing an array's pixels have in common.
#pragma once

#include <cstring>

#include "base/shape.hpp"
#include "cpu/prefetcher.hpp"
#include "cpu/rows.hpp"
#include "plan/plan.hpp"

namespace onepass::cpu {

/// A buffer's format, with the sizes that each row needs at hand.
struct Access {
  Access(const plan::Kernel& kernel, int index) : buffer(index), format(kernel.buffers[index].format) {}

  bool has_runs(const device::View& view) const { return onepass::has_runs(format, view.strides); }
  std::byte* address(const device::View& view, i64 x, i64 y, i64 item) const {
    return view.data + item * view.strides.item + y * view.strides.row + x * (pixel_bytes + view.strides.gap);
  }
  bool is_interleaved() const { return pixel_bytes != element_bytes; }
  /// Notes the rows from `y` on as needed soon, if they lie close enough together to make one run.
  void expect_rows(const device::View& view, i64 y, i64 item, i64 rows, Prefetcher& prefetcher) const {
    if (view.strides.row < 0 || view.strides.row > 2 * view.size.width * pixel_bytes) return;
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(address(view, 0, 0, item)) + y * view.strides.row;
    prefetcher.expect(first, rows * view.strides.row, plane_count(format), view.strides.plane);
  }

  int buffer;
  Format format;
  int element_bytes = size_of(format.type);
  int pixel_bytes = pixel_step(format);
};

/// One for each channel.
using Rows = std::array<void*, max_parts>;

/// What a thread's readers and writers share.
struct PixelScratch {
  Prefetcher prefetcher;
  /// Room for a strip of the widest pixels, packed and as planes.
  static constexpr std::size_t plane_bytes = std::size_t{max_lanes} * 8;
  alignas(64) std::array<std::byte, max_parts * plane_bytes> packed;
  alignas(64) std::array<std::array<std::byte, plane_bytes>, max_parts> planes;
};

inline void copy_element(std::byte* to, const std::byte* from, int bytes) {
  switch (bytes) {
    case 1: return void(std::memcpy(to, from, 1));
    case 2: return void(std::memcpy(to, from, 2));
    case 4: return void(std::memcpy(to, from, 4));
    default: return void(std::memcpy(to, from, 8));
  }
}

}  // namespace onepass::cpu
