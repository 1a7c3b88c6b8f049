#include "cuda/tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/kernels/frame.hpp"
#include "cuda/pair_writer.hpp"
#include "cuda/runs.hpp"

namespace onepass::cuda {
namespace {
using plan::Skeleton;

constexpr int vector_bytes = 16;
constexpr int max_run_bytes = 64;
/// Instructions after unrolling; compile time grows with them.
constexpr int max_unrolled_code = 1400;
/// Beyond this, a block is better kept for a few turns than started anew.
constexpr int heavy_code = 300;
constexpr int prefetched_rows = 3;
constexpr int max_held_words = 112;

struct Profile {
  int max_pixels = vector_bytes;
  double code = 0;
  int gathers = 0;
  /// Whether a row of the result runs down, or slantwise across, the rows that it gathers from.
  bool transposes = false;
  bool slants = false;
  /// Whether even and odd rows do different things.
  bool alternates = false;
  /// Two pixels then take no more registers than one.
  bool has_pairs = false;
  int loaded_bytes = 0;
  int unaligned_runs = 0;
  /// The most bytes that a loaded run has for each pixel of the result.
  int widest_load = 0;
  /// 32-bit words that each column keeps between rows.
  double held_words = 0;
  /// For each run, the bytes that it has for each pixel of the result.
  std::vector<int> steps;
};

void add_stage(Profile& profile, const plan::Kernel& kernel, const ir::Program& program) {
  const Runs found = find_runs(kernel, program, vector_bytes);
  for (const Run& run : found.runs) {
    profile.unaligned_runs += run.aligned ? 0 : 1;
    const int span = run.span < vector_bytes ? run.span : run.span / vector_bytes * vector_bytes;
    profile.steps.push_back(
        std::max(1, span * pixel_step(kernel.buffers[program[run.load].imm[0]].format) / vector_bytes));
    profile.widest_load = std::max(profile.widest_load, profile.steps.back());
  }
  const std::vector<bool> paired = find_paired(program);
  for (ir::Id id = 0; id < program.size(); ++id) {
    const ir::Instruction& instruction = program[id];
    if (instruction.op == ir::Op::bit_and && program[instruction.args[0]].op == ir::Op::y) profile.alternates = true;
    if ((instruction.varies & ir::by_column) == 0) continue;
    const bool wide_division = instruction.op == ir::Op::divide && ir::size_of(instruction.type) > 4;
    profile.has_pairs = profile.has_pairs || paired[id];
    if (instruction.op == ir::Op::delay) {
      profile.held_words += paired[id] ? 0.5 : ir::size_of(instruction.type) / 4.0;
    } else if (instruction.op != ir::Op::input) {
      profile.code += paired[id] ? 0.5 : wide_division ? 100 : std::max(1, ir::size_of(instruction.type) / 4);
    }
    if (instruction.op != ir::Op::load) continue;
    if (found.uses.contains(id)) {
      profile.loaded_bytes += size_of(kernel.buffers[instruction.imm[0]].format.type);
    } else {
      ++profile.gathers;
      const ir::Varies row = program[instruction.args[1]].varies;
      profile.transposes = profile.transposes || row == ir::by_column;
      profile.slants = profile.slants || row == ir::by_pixel;
    }
  }
}

Profile profile_of(const plan::Kernel& kernel) {
  Profile profile;
  const bool resamples = kernel.skeleton == Skeleton::resample;
  for (const plan::Stage& stage : std::span(kernel.stages).first(resamples ? 1 : kernel.stages.size())) {
    add_stage(profile, kernel, stage.program);
  }
  for (const plan::Store& store : kernel.stores) {
    if (!resamples) profile.steps.push_back(pixel_step(kernel.buffers[store.buffer].format));
  }
  return profile;
}

/// Enough pixels for 16-byte accesses, as far as registers and code size allow.
int widest_run(const plan::Kernel& kernel, const Profile& profile, int limit) {
  int pixels = 1;
  int widest = 1;
  for (const int step : profile.steps) {
    pixels = std::max(pixels, vector_bytes / std::gcd(step, vector_bytes));
    widest = std::max(widest, step);
  }
  // A window spreads the cost of its neighbours over the run, as gathers do that of their row.
  if (kernel.skeleton == Skeleton::window || (kernel.counts() && profile.steps.empty())) pixels = limit;
  pixels = std::min({pixels, limit, profile.max_pixels});
  // A loop pays for addresses and borders in each turn.
  const int max_code = kernel.skeleton == Skeleton::loop ? 2 * max_unrolled_code : max_unrolled_code;
  // An unaligned run is loaded in words, and each load takes the L1 cache as long as all the warp's runs would.
  const int max_bytes =
      profile.unaligned_runs > 1 && kernel.skeleton == Skeleton::map ? max_run_bytes / 2 : max_run_bytes;
  while (pixels > (profile.has_pairs ? 2 : 1) &&
         (pixels * widest > max_bytes || pixels * profile.loaded_bytes > 3 * max_run_bytes ||
          pixels * profile.code > max_code || pixels * profile.held_words > max_held_words)) {
    pixels /= 2;
  }
  return pixels;
}

void tile_map(Tiling& tiling, const plan::Kernel& kernel, const Profile& profile) {
  // Neighbouring lanes should gather from neighbouring memory, which long runs prevent.
  int limit = profile.gathers > 0 || kernel.skeleton == Skeleton::loop ? 4 : vector_bytes;
  // Each lane of a transposition's row reads another row, so those are few, and make up for it with longer runs.
  if (profile.transposes) limit = 8;
  if (profile.slants && profile.loaded_bytes == 0) limit = 1;
  tiling.pixels = kernel.sums_floats() ? 4 : widest_run(kernel, profile, limit);
  if (profile.transposes && !kernel.sums_floats()) {
    // Unaligned rows share a sector of memory at each end of a piece, so their pieces are longer.
    const bool has_words = std::ranges::any_of(profile.steps, [](int step) { return step >= 4; });
    tiling.block_columns = {4, has_words ? 16 : 8};
  }
  if (profile.gathers > 0) tiling.max_turns = profile.transposes ? 2 : 12;
  if (profile.gathers == 0 && profile.code * tiling.pixels > heavy_code) tiling.max_turns = 4;
  if (!kernel.tables.outputs.empty()) tiling.max_turns = 8;
  tiling.rotates = kernel.counts() && !kernel.sums_floats() && profile.gathers == 0;
}

void tile_windows(Tiling& tiling, const plan::Kernel& kernel, const Profile& profile) {
  constexpr int max_halo_lanes = 8;
  int left = 0;
  int right = 0;
  int lead = 0;
  for (const plan::Stage& stage : kernel.stages) {
    left += stage.reach.left;
    right += stage.reach.right;
    lead += stage.reach.above + stage.reach.below;
  }
  const auto least =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(ceil_div(std::max(left, right), max_halo_lanes))));
  tiling.threads = warp_lanes;
  // Several values between the stages, or several windows without pairs, make a long run take too many registers.
  std::size_t passed = 0;
  for (const plan::Stage& stage : std::span(kernel.stages).first(kernel.stages.size() - 1))
    passed = std::max(passed, stage.program.outputs.size());
  const bool is_crowded = passed > 1 || (kernel.stages.size() > 2 && !profile.has_pairs);
  tiling.pixels = std::max(least, widest_run(kernel, profile, profile.gathers > 0 || is_crowded ? 4 : 8));
  // A tall window's rows move through many registers, which a second row in the loop mostly spares.
  const bool moves_rows =
      kernel.stages.size() == 2 && lead >= 6 && 2 * tiling.pixels * profile.code <= max_unrolled_code;
  tiling.unrolled_rows = profile.alternates || moves_rows ? 2 : 1;
  // With longer runs a warp has enough bytes in flight already.
  if (tiling.pixels * pixel_step(kernel.buffers[0].format) <= vector_bytes) tiling.prefetched_rows = prefetched_rows;
  // A band first fills its windows, which favours a tall one. Memory is quicker where the warps stay close together.
  const double code_per_byte =
      profile.code / (profile.alternates ? 2 : 1) / std::accumulate(profile.steps.begin(), profile.steps.end(), 1);
  const int max_band_rows = std::max(56, 16 * lead);
  tiling.band_rows = kernel.counts()
                         ? max_band_rows
                         : std::min(8 + static_cast<int>(lead * std::max(1.0, code_per_byte)), max_band_rows);
  tiling.left_lanes = static_cast<int>(ceil_div(left, tiling.pixels));
  tiling.storing_lanes = warp_lanes - tiling.left_lanes - static_cast<int>(ceil_div(right, tiling.pixels));
  tiling.spare_pixels = -right & (tiling.pixels - 1);
}

void tile_resample(Tiling& tiling, const plan::Kernel& kernel, const Profile& profile) {
  // Leaves room for a histogram within the 48 KiB that every GPU gives a block.
  const int tile_bytes = (kernel.histogram ? 28 : 40) * 1024;
  constexpr int max_span = 1024;
  const ir::Program& source = kernel.stages[0].program;
  const int real_bytes = ir::size_of(source[source.outputs[0]].type);
  const int column_bytes = real_bytes * static_cast<int>(source.outputs.size());
  tiling.pixels = std::max(vector_bytes / real_bytes, widest_run(kernel, profile, column_bytes == 4 ? 8 : 4));
  tiling.tile_span = std::min(max_span, tile_bytes / (resample_rows * column_bytes) / 8 * 8);
  tiling.prefetched_rows = prefetched_rows;
  tiling.band_rows = warp_lanes;
  // Totals need each thread to go in row-major order.
  if (kernel.counts()) return;
  // Each tap holds a run of the source and a weight for each column, and has its own copy of the source's code.
  const int held_words = tiling.pixels * (column_bytes + real_bytes) / 4;
  const auto copies = static_cast<int>(max_unrolled_code / (tiling.pixels * profile.code + 1));
  tiling.max_strip_taps = std::min({Variant::many_taps - 1, max_held_words / held_words, copies});
}

std::vector<int> alignments_for(const plan::Kernel& kernel, const Tiling& tiling) {
  std::vector<int> alignments(kernel.buffers.size(), 1);
  const auto add = [&](int buffer, int pixels) {
    const int bytes = pixels * pixel_step(kernel.buffers[buffer].format);
    if (bytes % 4 == 0) alignments[buffer] = std::max(alignments[buffer], std::gcd(bytes, vector_bytes));
  };
  for (std::size_t stage = 0; stage < kernel.stages.size(); ++stage) {
    const ir::Program& program = kernel.stages[stage].program;
    for (const Run& run : find_runs(kernel, program, stage_pixels(kernel, tiling, stage)).runs) {
      if (run.aligned) add(program[run.load].imm[0], run.span);
    }
  }
  for (const plan::Store& store : kernel.stores) {
    if (stage_pixels(kernel, tiling, kernel.stages.size() - 1) > 1) add(store.buffer, tiling.pixels);
  }
  return alignments;
}

Tiling tiling_for(const plan::Kernel& kernel, const Profile& profile) {
  Tiling tiling;
  tiling.threads = block_threads;
  switch (kernel.skeleton) {
    case Skeleton::window: tile_windows(tiling, kernel, profile); break;
    case Skeleton::resample: tile_resample(tiling, kernel, profile); break;
    default: tile_map(tiling, kernel, profile); break;
  }
  if (kernel.counts()) tiling.max_turns = 128;
  tiling.alignments = alignments_for(kernel, tiling);
  return tiling;
}

/// With runs of half the length, if the call allows: it has been checked only against the first tiling's alignments.
std::optional<Tiling> shortened(const plan::Kernel& kernel, const Tiling& tiling) {
  Profile profile = profile_of(kernel);
  profile.max_pixels = std::max(tiling.pixels / 2, 1);
  Tiling shorter = tiling_for(kernel, profile);
  shorter.least_blocks = tiling.least_blocks;
  const bool fits = std::ranges::equal(shorter.alignments, tiling.alignments, std::less_equal());
  return fits && shorter.pixels < tiling.pixels ? std::optional(shorter) : std::nullopt;
}

}  // namespace

Tiling choose_tiling(const plan::Kernel& kernel) { return tiling_for(kernel, profile_of(kernel)); }

Tiling suited(const plan::Kernel& kernel, const Tiling& tiling, Variant variant) {
  if (variant.aligned_loads || kernel.skeleton != Skeleton::map) return tiling;
  const bool is_long = tiling.pixels * profile_of(kernel).widest_load >= max_run_bytes;
  return is_long ? shortened(kernel, tiling).value_or(tiling) : tiling;
}

std::optional<Tiling> relieved(const plan::Kernel& kernel, Tiling tiling, Variant variant) {
  if (std::exchange(tiling.least_blocks, 1) == 0 && threads_of(tiling, variant) != warp_lanes) return tiling;
  return shortened(kernel, tiling);
}

std::optional<Tiling> tightened(Tiling tiling, Variant variant, int registers) {
  // On every GPU since sm_75, each of a multiprocessor's schedulers shares this many for each lane among its warps.
  constexpr int schedulers = 4;
  constexpr int shared_registers = 512;
  constexpr int enough_warps = 4;
  const int warps = shared_registers / static_cast<int>(round_up(std::max(registers, 1), 8)) + 1;
  const bool is_near = registers * warps <= shared_registers * 115 / 100;
  if (threads_of(tiling, variant) != warp_lanes || warps > enough_warps || !is_near) return std::nullopt;
  tiling.least_blocks = schedulers * warps;
  return tiling;
}

int stage_pixels(const plan::Kernel& kernel, const Tiling& tiling, std::size_t stage) {
  return kernel.skeleton == Skeleton::resample && stage == 1 ? 1 : tiling.pixels;
}

}  // namespace onepass::cuda
