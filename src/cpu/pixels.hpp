// Moves a strip's pixels between an array and a machine's rows.
#pragma once

#include "cpu/code.hpp"

namespace onepass::cpu {

/// Room for a strip of the widest pixels, packed and as planes.
struct PixelScratch {
  static constexpr std::size_t plane_bytes = std::size_t{max_lanes} * 8;
  alignas(64) std::array<std::byte, max_parts * plane_bytes> packed;
  alignas(64) std::array<std::array<std::byte, plane_bytes>, max_parts> planes;
};

/// One coordinate for each lane, or one for all.
struct Coordinates {
  const i32* values;
  bool wide;
  i64 operator[](int lane) const { return values[wide ? lane : 0]; }
};

/// What a strip's columns allow, which is mostly the same for each of its rows.
struct Columns {
  /// The lanes from `first` to `last` read neighbouring pixels of one row.
  int first = 0;
  int last = 0;
  /// Whether each pixel has another after it.
  bool followed = false;
};

Columns survey(Coordinates columns, int count, i64 width, bool crosses_rows);

using Rows = std::array<void*, max_parts>;

std::byte* pixel_address(const device::View& view, const Format& format, i64 x, i64 y, i64 item);

/// `count` neighbours from `first`, into the rows of the channels that the fetch needs.
void fetch_run(const Fetch& fetch, const device::View& view, const std::byte* first, const Rows& rows, int count,
               PixelScratch& scratch);
void fetch_scattered(const Fetch& fetch, const device::View& view, const std::array<Coordinates, 3>& at,
                     const Columns& columns, const Rows& rows, int count, PixelScratch& scratch);

/// For a view whose elements do not lie side by side. `pixel` gives a lane's address.
void fetch_strided(const Fetch& fetch, const device::View& view, const std::function<const std::byte*(int)>& pixel,
                   const Rows& rows, int count, PixelScratch& scratch);

/// Writes some of a program's outputs to a buffer.
class Writer {
 public:
  /// Rewires the program where the encoding can do the last cast itself.
  Writer(const plan::Kernel& kernel, const plan::Store& store, ir::Program& program);

  /// `outputs` has a row for each of the program's outputs.
  void write(const device::Bindings& bindings, std::span<void* const> outputs, i64 x, i64 y, i64 item, int count,
             PixelScratch& scratch) const;

 private:
  plan::Store store_;
  Format format_;
  std::array<Convert, max_parts> encode_{};
  /// For each channel, whether its row already holds the elements as they are stored.
  std::array<bool, max_parts> plain_{};
  Join join_ = nullptr;
};

}  // namespace onepass::cpu
