#include "cpu/compiled.hpp"

#include <algorithm>

#include "cpu/shifts.hpp"
#include "ir/direct_form.hpp"
#include "ir/narrow.hpp"

namespace onepass::cpu {
namespace {

/// What a strip's rows may take, and its pixels in memory. Spilling from L1 costs less than short strips do.
constexpr i64 row_budget = 128 << 10;
constexpr i64 pixel_budget = 12 << 10;

ir::Program with_writers(const plan::Kernel& kernel, const std::vector<plan::Store>& stores, ir::Program program,
                         std::vector<Writer>& writers) {
  for (const plan::Store& store : stores) writers.emplace_back(kernel, store, program);
  return pruned(program);
}

bool is_small(const ir::Facts& facts, Number low) { return facts.whole && facts.within(low, 255); }

/// Gives each term that is a byte, or the square of a small number, in a narrow type. Says which are to be squared.
std::vector<bool> narrow_terms(const plan::Kernel& kernel, ir::Program& program, ir::OutputTypes& types) {
  std::vector<bool> squared;
  for (const ir::Accumulator& accumulator : kernel.accumulators) {
    ir::Id& term = program.outputs[accumulator.term];
    ir::Id product = term;
    while (program[product].op == ir::Op::cast && program[program[product].args[0]].facts.whole)
      product = program[product].args[0];
    const auto [a, b, c] = program[product].args;
    const bool is_real_sum = accumulator.op == ir::Op::sum && is_real(accumulator.type);
    squared.push_back(accumulator.op == ir::Op::sum && !is_real_sum && program[product].op == ir::Op::multiply &&
                      a == b && is_small(program[a].facts, -255));
    if (squared.back()) term = a;
    types[accumulator.term] = squared.back() ? std::optional(ir::Scalar::i16) : std::nullopt;
    if (!is_real_sum && is_small(program[term].facts, 0)) types[accumulator.term] = ir::Scalar::u8;
  }
  return squared;
}

/// Last to first, since a window chooses the type that the stage before it hands over.
std::vector<ir::Program> narrowed_stages(const plan::Kernel& kernel, std::vector<bool>& squared) {
  std::vector<ir::Program> programs;
  programs.reserve(kernel.stages.size());
  for (const plan::Stage& stage : kernel.stages) {
    programs.push_back(kernel.skeleton == plan::Skeleton::window ? in_direct_form(stage.program)
                       : kernel.skeleton == plan::Skeleton::loop ? with_shifted_loads(stage.program)
                                                                 : stage.program);
  }
  ir::OutputTypes outputs = own_types(programs.back());
  squared = narrow_terms(kernel, programs.back(), outputs);
  for (const plan::Store& store : kernel.stores) {
    const Format& format = kernel.buffers[store.buffer].format;
    if (format.type != Type::u8 && format.type != Type::i8 && format.type != Type::i16) continue;
    std::fill_n(&outputs[store.first_output], format.channels,
                format.type == Type::u8 ? ir::Scalar::u8 : ir::Scalar::i16);
  }
  for (std::size_t k = programs.size(); k-- > 0;) {
    const ir::Program& program = programs[k];
    const auto input = kernel.skeleton == plan::Skeleton::window ? best_input_type(program, outputs) : std::nullopt;
    programs[k] = narrowed(program, outputs, input);
    if (k == 0) break;
    outputs = own_types(kernel.stages[k - 1].program);
    if (input) std::ranges::fill(outputs, input);
  }
  return programs;
}

int choose_strip(const plan::Kernel& kernel, const std::vector<Code>& stages) {
  // The order of a float sum must not depend on what was fused.
  if (kernel.sums_floats() || kernel.skeleton == plan::Skeleton::resample) return strip_lanes;
  const auto bytes_of = [](const Format& format) { return size_of(format.type) * format.channels; };
  i64 row_bytes = 0;
  i64 pixel_bytes = 0;
  for (const Code& code : stages) row_bytes += code.lane_bytes;
  for (const Fetch& fetch : stages[0].fetches) pixel_bytes += fetch.direct ? bytes_of(fetch.format) : 0;
  for (const plan::Store& store : kernel.stores) pixel_bytes += bytes_of(kernel.buffers[store.buffer].format);
  int strip = max_strip_lanes;
  while (strip > strip_lanes && (strip * row_bytes > row_budget || strip * pixel_bytes > pixel_budget)) strip /= 2;
  return strip;
}

}  // namespace

Compiled::Compiled(std::shared_ptr<const plan::Kernel> source)
    : kernel(std::move(source)),
      tables(kernel->tables, *kernel),
      finish(with_writers(*kernel, kernel->finish_stores, kernel->finish, finish_writers), *kernel),
      moves(Moves::find(*kernel)) {
  std::vector<bool> squared;
  std::vector<ir::Program> programs = narrowed_stages(*kernel, squared);
  programs.back() = with_writers(*kernel, kernel->stores, std::move(programs.back()), writers);
  for (const ir::Program& program : programs) stages.emplace_back(program, *kernel);
  strip = choose_strip(*kernel, stages);
  if (moves) moves->places.assign_rows(strip);
  for (Code& code : stages) code.assign_rows(strip);
  if (kernel->skeleton == plan::Skeleton::resample) stages[0].assign_rows(footprint_lanes);
  const ir::Program& last = stages.back().program;
  for (const ir::Accumulator& accumulator : kernel->accumulators) {
    folds.push_back(
        (squared[folds.size()] ? find_square_folds : find_folds)(last[last.outputs[accumulator.term]].type));
  }
}

}  // namespace onepass::cpu
