#include "cuda/algorithms/match_bytes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "algorithms/match_template.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/kernels/match_bands.hpp"
#include "texts/match_bands.hpp"
#include "texts/match_bytes.hpp"
#include "texts/match_fragments.hpp"
#include "texts/match_scores.hpp"
#include "texts/match_setup.hpp"
#include "texts/passes.hpp"

namespace onepass::cuda {
namespace {

constexpr int word_bytes = 4;
constexpr int vector_bytes = 16;
constexpr int threads = 64;
/// What shared memory has room for: with two warps, and with one for each channel.
constexpr int most_columns = 512;
constexpr int most_joined_chunks = 12;

const std::string shared_text = std::string(texts::passes) + texts::match_scores + texts::match_bands;
const std::string setup_text = shared_text + texts::match_setup;
const std::string match_text = shared_text + texts::match_fragments + texts::match_bytes;

/// Only the named kernel is compiled.
Entry entry_for(const std::string& text, const char* name, int channels, int block,
                const std::string& definitions = "") {
  return {text.c_str(),
          fmt::format("#define with_{}\nconstexpr int channels = {}, threads = {};\n{}", name, channels, block,
                      definitions),
          name};
}

bool is_aligned(const BufferArgument& buffer, int channels, i64 bytes) {
  const i64 planes = channels == 1 ? 0 : buffer.plane;
  const auto start = static_cast<i64>(reinterpret_cast<std::uintptr_t>(buffer.data));
  return (start | buffer.row | planes | buffer.item | buffer.width * buffer.column) % bytes == 0;
}

/// The image, or a copy of it, in planes whose rows are whole vectors.
BufferArgument in_vectors(const plan::Tensor& tensor, Launcher& launcher) {
  const BufferArgument image = argument_of(tensor);
  const Shape& shape = tensor.shape;
  if (image.column == 1 && is_aligned(image, shape.channels, vector_bytes) && std::in_range<int>(image.row))
    return image;
  const i64 width = round_up(shape.width, vector_bytes);
  const i64 plane = width * shape.height;
  const i64 item = plane * shape.channels;
  const BufferArgument planes{
      launcher.scratch<char>(item * shape.items), width, plane, item, 1, static_cast<int>(width), image.height};
  constexpr int rows_per_thread = 4;
  launcher.launch(
      entry_for(setup_text, "align_bytes", shape.channels, threads),
      {{ceil_div(width / word_bytes, threads), std::min<i64>(ceil_div(shape.height, rows_per_thread), max_grid_rows),
        std::min<i64>(shape.items, max_grid_rows)},
       {threads, 1}},
      image, planes, static_cast<int>(shape.items));
  return planes;
}

}  // namespace

bool suits_tensor_cores(const Shape& pattern) {
  return pattern.type == Type::u8 && pattern.width <= most_columns &&
         std::in_range<u32>(pattern.width * pattern.height * 255 * 255);
}

void match_bytes(const plan::Call& call, Launcher& launcher) {
  using namespace algorithms;
  const Arrays arrays(call);
  const Shape& shape = call.outputs[0].shape;
  const BufferArgument pattern = argument_of(call.inputs[1]);
  const BufferArgument scores = argument_of(call.outputs[0]);
  const int overhang = arrays.number(overhang_x_slot);
  const auto margin = static_cast<int>(round_up(overhang, word_bytes));
  const MatchBands bands{pattern.width, pattern.height, -margin, margin - overhang, -arrays.number(overhang_y_slot)};

  constexpr int shifting_threads = 1024;
  const i64 templates = call.inputs[1].shape.items;
  auto* tables = launcher.scratch<char>(templates * shape.channels * bands.entries() * vector_bytes);
  auto* sums = launcher.scratch<Sums<u32>>(templates * shape.channels);
  launcher.launch(entry_for(setup_text, "shift_template", shape.channels, shifting_threads),
                  {{templates * shape.channels, 1, 1}, {shifting_threads, 1}}, pattern, bands, tables, sums);

  const Scoring scoring = scoring_of(arrays);
  const i64 packed = scores.column / i64{sizeof(f32)};
  const bool joined = packed > 1 && packed == shape.channels && bands.chunks() <= most_joined_chunks;
  const int block = joined ? shape.channels * warp_lanes : threads;
  const Entry entry =
      entry_for(match_text, "match_bytes", shape.channels, block,
                fmt::format("constexpr int measure = {}, chunks = {}, packed = {};\nconstexpr bool normalized = {}, "
                            "paired_stores = {}, joined_stores = {};",
                            scoring.measure, bands.chunks(), packed, scoring.normalized,
                            packed == 1 && is_aligned(scores, shape.channels, 2 * sizeof(f32)), joined));
  // A band starts with a whole window, so bands are tall while that leaves several waves of them.
  constexpr i64 waves = 4;
  constexpr i64 most_band_rows = 128;
  const int block_warps = block / warp_lanes;
  const i64 strips = ceil_div(shape.width, MatchBands::strip_columns);
  const i64 all_strips = strips * shape.channels * shape.items;
  const i64 wanted = waves * launcher.resident_blocks(entry, block) * block_warps;
  const i64 band_rows =
      round_up(std::clamp<i64>(all_strips * shape.height / wanted, 1, most_band_rows), MatchBands::block_rows);
  const i64 band_count = ceil_div(shape.height, band_rows);
  const i64 warps = all_strips * band_count;
  launcher.launch(entry, {{ceil_div(warps, block_warps), 1, 1}, {block, 1}}, in_vectors(call.inputs[0], launcher),
                  scores, bands, tables, sums, static_cast<int>(templates), static_cast<int>(band_rows),
                  static_cast<u32>(strips), static_cast<u32>(band_count), static_cast<u32>(warps));
}

}  // namespace onepass::cuda
