#include "cpu/compiled.hpp"

#include <algorithm>
#include <atomic>

#include "cpu/elementwise.hpp"
#include "cpu/shifts.hpp"
#include "ir/direct_form.hpp"
#include "ir/narrow.hpp"

namespace onepass::cpu {
namespace {

/// What a strip's rows may take, and its pixels in memory. Spilling from L1 costs less than short strips do.
constexpr i64 row_budget = 128 << 10;
constexpr i64 pixel_budget = 12 << 10;
/// A kernel that only streams through memory keeps up with its prefetches better in shorter strips.
constexpr i64 stream_budget = 8 << 10;

std::atomic<std::uint64_t> next_serial = 0;

ir::Program with_writers(const plan::Kernel& kernel, const std::vector<plan::Store>& stores, ir::Program program,
                         std::vector<Writer>& writers) {
  for (const plan::Store& store : stores) writers.emplace_back(kernel, store, program);
  return pruned(program);
}

bool is_within(const ir::Facts& facts, Number low, Number high) { return facts.whole && facts.within(low, high); }

/// The type in which a fold multiplies the two, if any.
std::optional<ir::Scalar> factor_type(const ir::Facts& a, const ir::Facts& b) {
  const auto both_within = [&](Number low, Number high) { return is_within(a, low, high) && is_within(b, low, high); };
  if (both_within(0, 255)) return ir::Scalar::u8;
  if (both_within(-255, 255)) return ir::Scalar::i16;
  return both_within(0, 65535) ? std::optional(ir::Scalar::u16) : std::nullopt;
}

/// Gives each term that is a byte in a narrow type. A product of small numbers is left to the fold: the term becomes
/// one factor, and a new output the other. Gives each accumulator's second factor, if it has one.
std::vector<std::optional<int>> narrow_terms(const plan::Kernel& kernel, ir::Program& program, ir::OutputTypes& types) {
  std::vector<std::optional<int>> factors(kernel.accumulators.size());
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const ir::Accumulator& accumulator = kernel.accumulators[k];
    ir::Id product = program.outputs[accumulator.term];
    const bool is_real_sum = accumulator.op == ir::Op::sum && is_real(accumulator.type);
    types[accumulator.term] =
        !is_real_sum && is_within(program[product].facts, 0, 255) ? std::optional(ir::Scalar::u8) : std::nullopt;
    while (program[product].op == ir::Op::cast && program[program[product].args[0]].facts.whole)
      product = program[product].args[0];
    const auto [a, b, c] = program[product].args;
    if (accumulator.op != ir::Op::sum || is_real_sum || program[product].op != ir::Op::multiply) continue;
    const std::optional<ir::Scalar> type = factor_type(program[a].facts, program[b].facts);
    if (!type) continue;
    factors[k] = static_cast<int>(program.outputs.size());
    program.outputs[accumulator.term] = a;
    program.outputs.push_back(b);
    types[accumulator.term] = types.emplace_back(type);
  }
  return factors;
}

/// Last to first, since a window chooses the type that the stage before it hands over.
std::vector<ir::Program> narrowed_stages(const plan::Kernel& kernel, std::vector<std::optional<int>>& factors) {
  std::vector<ir::Program> programs;
  programs.reserve(kernel.stages.size());
  for (const plan::Stage& stage : kernel.stages) {
    programs.push_back(kernel.skeleton == plan::Skeleton::window ? in_direct_form(stage.program)
                       : kernel.skeleton == plan::Skeleton::loop ? with_shifted_loads(stage.program)
                                                                 : stage.program);
  }
  ir::OutputTypes outputs = own_types(programs.back());
  factors = narrow_terms(kernel, programs.back(), outputs);
  for (const plan::Store& store : kernel.stores) {
    const Format& format = kernel.buffers[store.buffer].format;
    if (!is_integer(format.type) || size_of(format.type) > 2) continue;
    std::fill_n(&outputs[store.first_output], format.channels,
                format.type == Type::u8    ? ir::Scalar::u8
                : format.type == Type::u16 ? ir::Scalar::u16
                                           : ir::Scalar::i16);
  }
  // A few links widen their own bytes more quickly than they read a row that was widened for them.
  const int byte_taps = link_kernels() != nullptr ? 3 : 0;
  for (std::size_t k = programs.size(); k-- > 0;) {
    const ir::Program& program = programs[k];
    const auto input =
        kernel.skeleton == plan::Skeleton::window ? best_input_type(program, outputs, byte_taps) : std::nullopt;
    programs[k] = narrowed(program, outputs, input);
    if (k == 0) break;
    outputs = own_types(kernel.stages[k - 1].program);
    if (input) std::ranges::fill(outputs, input);
  }
  return programs;
}

int choose_strip(const plan::Kernel& kernel, const std::vector<Code>& stages) {
  // The order of a float sum must not depend on what was fused.
  if (kernel.sums_floats()) return strip_lanes;
  if (kernel.skeleton == plan::Skeleton::resample) return 2 * strip_lanes;
  const auto bytes_of = [](const Format& format) { return size_of(format.type) * format.channels; };
  i64 row_bytes = 0;
  i64 pixel_bytes = 0;
  for (const Code& code : stages) row_bytes += code.lane_bytes;
  for (const Fetch& fetch : stages[0].fetches) pixel_bytes += fetch.direct ? bytes_of(fetch.format) : 0;
  for (const plan::Store& store : kernel.stores) pixel_bytes += bytes_of(kernel.buffers[store.buffer].format);
  const i64 budget = kernel.ignores_rows ? stream_budget : pixel_budget;
  int strip = max_strip_lanes;
  const int shortest = kernel.ignores_rows ? strip_lanes / 4 : strip_lanes;
  while (strip > strip_lanes && strip * row_bytes > row_budget) strip /= 2;
  while (strip > shortest && strip * pixel_bytes > budget) strip /= 2;
  return strip;
}

bool passes_once_without_rows(const Compiled& compiled) {
  const plan::Kernel& kernel = *compiled.kernel;
  const Code& code = compiled.stages[0];
  if (kernel.skeleton != plan::Skeleton::map || kernel.histogram || kernel.sums_floats() || !code.per_strip.empty() ||
      !std::ranges::all_of(compiled.writers, &Writer::is_plain)) {
    return false;
  }
  std::vector<bool> has_place = code.local;
  for (const plan::Store& store : kernel.stores) {
    const Access result(kernel, store.buffer);
    for (int c = 0; c < result.format.channels && !result.is_interleaved(); ++c)
      has_place[code.program.outputs[store.first_output + c]] = true;
  }
  const auto is_placed = [&](const Place& place) { return place.value == ir::none || has_place[place.value]; };
  std::size_t passes = kernel.accumulators.size();
  for (const Step& step : code.per_row) {
    if (!step.wide) continue;
    const bool borrows = step.fetch >= 0 && code.fetches[step.fetch].straight && code.fetches[step.fetch].as_stored;
    if (step.guard != ir::none || (!borrows && step.links.empty())) return false;
    for (const Link& link : step.links) {
      if (!is_placed(link.result) || !is_placed(link.other_result)) return false;
    }
    passes += borrows ? 0 : 1;
  }
  return passes <= 1;
}

}  // namespace

Compiled::Compiled(std::shared_ptr<const plan::Kernel> source)
    : serial(next_serial++),
      kernel(std::move(source)),
      tables(kernel->tables, *kernel),
      finish(with_writers(*kernel, kernel->finish_stores, kernel->finish, finish_writers), *kernel),
      moves(Moves::find(*kernel)) {
  std::vector<ir::Program> programs = narrowed_stages(*kernel, factors);
  programs.back() = with_writers(*kernel, kernel->stores, std::move(programs.back()), writers);
  for (const ir::Program& program : programs) stages.emplace_back(program, *kernel);
  if (kernel->skeleton == plan::Skeleton::window && !kernel->sums_floats() &&
      std::ranges::all_of(programs, runs_in_bands)) {
    for (const ir::Program& program : programs) band_stages.emplace_back(program, *kernel, Code::Use::band);
  }
  strip = choose_strip(*kernel, stages);
  for (const plan::Stage& stage : kernel->stages) halo += stage.reach.left + stage.reach.right;
  needs_no_rows = passes_once_without_rows(*this);
  if (auto form = elementwise_form(*kernel))
    elementwise = std::make_unique<const Compiled>(std::make_shared<const plan::Kernel>(std::move(*form)));
  const ir::Program& last = stages.back().program;
  for (const ir::Accumulator& accumulator : kernel->accumulators)
    folds.push_back(find_folds(last[last.outputs[accumulator.term]].type));
}

}  // namespace onepass::cpu
