// Running sums and integral images.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "algorithms/scan_spec.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/algorithm.hpp"
#include "cuda/kernels/integral_bands.hpp"
#include "texts/integral.hpp"
#include "texts/integral_bands.hpp"
#include "texts/scan_columns.hpp"
#include "texts/scan_rows.hpp"
#include "texts/scan_runs.hpp"
#include "texts/scan_spec.hpp"

namespace onepass::cuda {
namespace {
using algorithms::ScanSpec;

constexpr int pixels = 4;
constexpr int max_band_rows = 128;
constexpr int max_block_threads = 1024;

struct Scalar {
  std::string_view name;
  int bytes;
};

/// One plane of every item.
struct Scan {
  BufferArgument input;
  BufferArgument output;
  i64 width;
  int items;
  int channels;
  Scalar in;
  Scalar sum;
  Scalar out;
  ScanSpec spec;
  /// The most in a block.
  int threads = block_threads;

  int sum_bytes() const { return channels * sum.bytes; }
  /// As many as leave room in the registers.
  int runs(int budget_bytes) const {
    return static_cast<int>(
        std::bit_floor(std::clamp<unsigned>(budget_bytes / (channels * pixels * in.bytes + sum_bytes()), 1, 16)));
  }
};

bool is_aligned(const BufferArgument& buffer, i64 first_byte, int pixel_bytes) {
  const i64 offsets = (static_cast<i64>(reinterpret_cast<std::uintptr_t>(buffer.data)) + first_byte) | buffer.item |
                      (buffer.height > 1 ? buffer.row : 0);
  return offsets % std::gcd(pixels * pixel_bytes, 16) == 0;
}

const std::string shared_text = std::string(texts::scan_spec) + texts::scan_runs;
const std::string rows_text = shared_text + texts::scan_rows;
const std::string columns_text = shared_text + texts::scan_columns;
const std::string integral_text = columns_text + texts::integral_bands + texts::integral;

/// Only the named kernel is compiled. `runs` is how many a thread holds at once. An integral's results start `skipped`
/// pixels into their rows.
Entry entry_for(const Scan& scan, const std::string& text, const char* name, int runs, i64 skipped = 0) {
  const int out_bytes = scan.channels * scan.out.bytes;
  return {text.c_str(),
          fmt::format("#define with_{}\nusing In = {};\nusing Sum = {};\nusing Out = {};\n"
                      "constexpr int threads = {}, channels = {}, pixels = {}, runs = {}, max_band_rows = {};\n"
                      "constexpr bool squares = {}, exclusive = {}, aligned_loads = {}, aligned_stores = {};",
                      name, scan.in.name, scan.sum.name, scan.out.name, scan.threads, scan.channels, pixels, runs,
                      max_band_rows, scan.spec.squares, scan.spec.exclusive,
                      is_aligned(scan.input, 0, scan.channels * scan.in.bytes),
                      is_aligned(scan.output, skipped * out_bytes, out_bytes)),
          name};
}

void scan_short_rows(const Scan& scan, Launcher& launcher) {
  const i64 rows = i64{scan.input.height} * scan.items;
  // The shortest take one run from each lane of a small group.
  const auto lanes = static_cast<int>(std::bit_ceil<unsigned>(std::min<i64>(ceil_div(scan.width, pixels), warp_lanes)));
  const int runs = scan.width <= i64{lanes} * pixels ? 1 : std::min(scan.runs(96), 8);
  launcher.launch(entry_for(scan, rows_text, "scan_whole_rows", runs), {{ceil_div(rows * lanes, block_threads), 1, 1}},
                  scan.input, scan.output, scan.width, rows, lanes);
}

void scan_rows(const Scan& scan, Launcher& launcher) {
  const int runs = std::min(scan.runs(192), 8);
  const i64 tile_pixels = i64{block_threads} * runs * pixels;
  if (scan.width <= tile_pixels) return scan_short_rows(scan, launcher);
  const i64 rows = i64{scan.input.height} * scan.items;
  const i64 tiles = ceil_div(scan.width, tile_pixels);
  i64 posts = tiles;
  for (i64 nodes = tiles; nodes > warp_lanes; posts += nodes) nodes = ceil_div(nodes, warp_lanes);
  const i64 words = 1 + rows * posts * scan.sum_bytes() / 4;
  auto* memory = launcher.scratch<i64>(words);
  launcher.zero(memory, words * 8);
  // Enough to keep memory busy, and too little to leave the cache before it is used.
  constexpr i64 bytes_ahead_per_multiprocessor = 48 << 10;
  const i64 tiles_ahead = ceil_div(bytes_ahead_per_multiprocessor * launcher.multiprocessors(),
                                   tile_pixels * scan.channels * scan.in.bytes);
  launcher.launch(entry_for(scan, rows_text, "scan_row_tiles", runs), {{rows * tiles, 1, 1}}, scan.input, scan.output,
                  scan.width, static_cast<u32>(tiles), static_cast<u32>(tiles_ahead), static_cast<u32>(posts), memory,
                  memory + 1);
}

/// A thread for each run of each band. Few threads come in small blocks, which spread over the multiprocessors.
Grid grid_of_bands(const Scan& scan, i64 bands, const Launcher& launcher) {
  const i64 threads = ceil_div(scan.width, pixels) * bands * scan.items;
  const int block = threads >= i64{2} * block_threads * launcher.multiprocessors() ? block_threads : warp_lanes;
  return {{ceil_div(threads, block), 1, 1}, {block, 1}};
}

void scan_columns(const Scan& scan, Launcher& launcher);

/// For each band and column, the sum of the bands above.
BufferArgument table_of_bands(const Scan& scan, int band_rows, Launcher& launcher) {
  const auto bands = static_cast<int>(ceil_div(scan.input.height, band_rows));
  const i64 width = round_up(scan.width, pixels);
  const i64 row = width * scan.sum_bytes();
  BufferArgument table{nullptr, row, 0, row * bands, scan.sum_bytes(), static_cast<int>(width), bands};
  if (bands == 1) return table;
  table.data = launcher.scratch<char>(table.item * scan.items);
  Scan summing = scan;
  summing.output = table;
  launcher.launch(entry_for(summing, columns_text, "sum_bands", scan.runs(192)), grid_of_bands(scan, bands, launcher),
                  scan.input, table, band_rows, scan.items);
  const ScanSpec spec{.accumulator = scan.spec.accumulator, .exclusive = true};
  scan_columns({table, table, width, scan.items, scan.channels, scan.sum, scan.sum, scan.sum, spec}, launcher);
  return table;
}

void scan_columns(const Scan& scan, Launcher& launcher) {
  // Bands read the input twice, so they are only for tall columns that are too few to fill the device.
  constexpr int tall = 160;
  constexpr i64 threads_per_multiprocessor = 96;
  const bool many =
      ceil_div(scan.width, pixels) * scan.items >= threads_per_multiprocessor * launcher.multiprocessors();
  const int band_rows = scan.input.height <= tall || many ? scan.input.height : 32;
  const BufferArgument table = table_of_bands(scan, band_rows, launcher);
  launcher.launch(entry_for(scan, columns_text, "scan_bands", scan.runs(384)),
                  grid_of_bands(scan, table.height, launcher), scan.input, scan.output, table, band_rows, scan.items);
}

/// As many as fill whole waves of `resident` blocks.
Bands bands_for(const Scan& scan, i64 resident) {
  constexpr i64 min_band_rows = 8;
  const i64 height = scan.input.height;
  const i64 waves = ceil_div(ceil_div(height, max_band_rows) * scan.items, resident);
  const i64 rows = std::max(ceil_div(height, waves * resident / scan.items), min_band_rows);
  return {static_cast<int>(rows), static_cast<int>(ceil_div(height, rows)), scan.input.height};
}

void scan_parked_sums(Scan scan, const Bands& bands, Launcher& launcher) {
  constexpr int bands_per_warp = 8;
  scan.threads = max_block_threads / 2;
  const i64 elements = scan.width * scan.channels;
  const i64 across = ceil_div(elements, warp_lanes);
  const auto warps =
      static_cast<int>(std::min<i64>(ceil_div(bands.count - 1, bands_per_warp), scan.threads / warp_lanes));
  launcher.launch(entry_for(scan, integral_text, "scan_parked_sums", bands_per_warp),
                  {{across * scan.items, 1, 1}, {warp_lanes, warps}}, scan.output, bands, elements,
                  static_cast<u32>(across));
}

void integrate(const Scan& scan, Launcher& launcher) {
  // A block spans as much of a row as its registers allow, since it takes the parts of a row in turn.
  Scan wide = scan;
  const int pixel_bytes = std::max(scan.sum_bytes(), scan.channels * scan.out.bytes);
  wide.threads = max_block_threads / (pixel_bytes <= 8 && scan.sum_bytes() <= 4 ? 1 : pixel_bytes <= 16 ? 2 : 4);
  const auto threads =
      static_cast<int>(std::min<i64>(round_up(ceil_div(scan.width, pixels), warp_lanes), wide.threads));
  const Entry last =
      entry_for(wide, integral_text, "integrate_bands", scan.runs(wide.threads == max_block_threads ? 64 : 128), 1);
  const Bands bands = bands_for(scan, launcher.resident_blocks(last, threads));
  launcher.launch(entry_for(scan, integral_text, "park_band_sums", scan.runs(192)),
                  grid_of_bands(scan, bands.count - 1, launcher), scan.input, scan.output, bands, scan.items);
  if (bands.count > 2) scan_parked_sums(scan, bands, launcher);
  launcher.launch(last, {{i64{bands.count} * scan.items, 1, 1}, {threads, 1}}, scan.input, scan.output, bands);
}

template <void (*direction)(const Scan&, Launcher&)>
void scan_planes(const plan::Call& call, Launcher& launcher) {
  constexpr std::array<Scalar, 4> accumulators{{{"u32", 4}, {"u64", 8}, {"i128", 16}, {"f64", 8}}};
  const auto scalar_of = [](Type type) { return Scalar{name_of(type), size_of(type)}; };
  const Shape& shape = call.inputs[0].shape;
  const auto spec = call.options.get<ScanSpec>();
  Scan scan{argument_of(call.inputs[0]),
            argument_of(call.outputs[0]),
            shape.width,
            static_cast<int>(shape.items),
            shape.channels / plane_count(shape),
            scalar_of(shape.type),
            accumulators.at(static_cast<std::size_t>(spec.accumulator)),
            scalar_of(call.outputs[0].shape.type),
            spec};
  for (int plane = 0; plane < plane_count(shape); ++plane) {
    direction(scan, launcher);
    scan.input.data += scan.input.plane;
    scan.output.data += scan.output.plane;
  }
}

const Algorithm rows("scan_rows", scan_planes<scan_rows>);
const Algorithm columns("scan_columns", scan_planes<scan_columns>);
const Algorithm area("integral", scan_planes<integrate>);

}  // namespace
}  // namespace onepass::cuda
