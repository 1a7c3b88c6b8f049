#include "cuda/sink_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/fetch_writer.hpp"

namespace onepass::cuda {
namespace {
using ir::Id;
using ir::Op;

class SinkWriter {
 public:
  SinkWriter(const plan::Kernel& kernel, const ir::Program& program, const Tiling& tiling, Variant variant,
             const Namer& name)
      : kernel_(kernel),
        program_(program),
        pixels_(stage_pixels(kernel, tiling, kernel.stages.size() - 1)),
        row_lanes_(block_columns_of(tiling, variant) != 0 ? block_columns_of(tiling, variant) : warp_lanes),
        spare_pixels_(tiling.spare_pixels),
        aligned_(variant.aligned_stores),
        strided_(variant.strided),
        name_(name) {}

  SinkText write() && {
    for (const plan::Store& store : kernel_.stores) add_store(store);
    if (exchanged_words_ > 0) {
      text_.members += fmt::format(
          "  static INLINE Words<16>* exchange() {{\n"
          "    __shared__ Words<16> words[threads / warp_lanes][warp_lanes * {} / 4];\n"
          "    return words[warp_index()];\n  }}\n",
          exchanged_words_);
    }
    if (!kernel_.accumulators.empty()) add_totals();
    if (kernel_.histogram) add_histogram(*kernel_.histogram);
    return std::move(text_);
  }

 private:
  void add_store(const plan::Store& store) {
    const Format& format = kernel_.buffers[store.buffer].format;
    const std::string_view type = name_of(format.type);
    for (int channel = 0; channel < format.channels; ++channel) {
      const Id value = program_.outputs[store.first_output + channel];
      const std::string address =
          element_address(kernel_, store.buffer, channel, "item", "y", strided_ ? "x + i" : "x");
      if (pixels_ == 1 || strided_) {
        text_.per_pixel += fmt::format("      if (i < count) *({}) = encode<{}>({});\n", address, type, name_(value));
        continue;
      }
      const std::string run = fmt::format("store{}_{}", store.buffer, format.planar ? channel : 0);
      const std::string index = format.planar ? "i" : fmt::format("i * {} + {}", format.channels, channel);
      if (format.type == Type::u8 && program_[value].type == ir::Scalar::f32) {
        text_.per_pixel += fmt::format("      {}.put_real({}, {});\n", run, index, name_(value));
      } else if (is_integer(format.type) && size_of(format.type) <= 2) {
        // Adding the rounder's bits back cancels the cast's subtraction, and leaves the low bits as they are.
        text_.per_pixel += fmt::format("      {}.put_bits({}, {}{});\n", run, index, name_(value),
                                       casts_small_f32(program_, value) ? " + rounder_bits" : "");
      } else {
        text_.per_pixel += fmt::format("      {}.put({}, encode<{}>({}));\n", run, index, type, name_(value));
      }
      if (channel == 0 || format.planar) add_run(run, format, address);
    }
  }

  /// Where the work is heavier, the exchange takes more time than the gaps do.
  bool gains_from_exchange(const Format& format, int bytes) const {
    if (bytes % 4 != 0 || bytes == (aligned_ ? std::gcd(bytes, 16) : 4)) return false;
    if (kernel_.skeleton != plan::Skeleton::map) return !aligned_ && size_of(format.type) >= 4;
    return bytes % 16 == 0 || (!aligned_ && bytes > 16) || row_lanes_ != warp_lanes;
  }

  void add_run(const std::string& run, const Format& format, const std::string& address) {
    const int bytes = pixels_ * pixel_step(format);
    text_.before_pixels += fmt::format("    {} {};\n", run_type(format, pixels_, aligned_), run);
    for (int access = std::gcd(bytes, 16); !aligned_ && access >= 4; access /= 2) {
      const i64 borrowed = ceil_div(access - size_of(format.type), pixel_step(format));
      if (borrowed > spare_pixels_ || access <= size_of(format.type)) continue;
      text_.after_pixels += fmt::format("    {}.store_shifted<{}>({}, count, x == 0, x + {} <= a.frame.width);\n", run,
                                        access, address, pixels_ + borrowed);
      return;
    }
    const bool together = bytes <= 64 && gains_from_exchange(format, bytes);
    if (together) exchanged_words_ = std::max(exchanged_words_, bytes / 4);
    text_.after_pixels +=
        together ? fmt::format("    {}.store_together<{}>({}, count, exchange());\n", run, row_lanes_, address)
                 : fmt::format("    {}.store({}, count);\n", run, address);
  }

  /// Collects an output's values for the whole run.
  std::string collect(int output) {
    const Id value = program_.outputs[output];
    text_.before_pixels += fmt::format("    {} terms{}[pixels];\n", type_name(program_[value].type), output);
    text_.per_pixel += fmt::format("      terms{}[i] = {};\n", output, name_(value));
    return fmt::format("terms{}", output);
  }

  std::string_view partial_type(const ir::Accumulator& accumulator) const {
    const ir::Instruction& term = program_[program_.outputs[accumulator.term]];
    const Number bound = term.facts.magnitude() * pixels_;
    if (is_real(accumulator.type) || bound > 0x1p62) return type_name(accumulator.type);
    return term.type == ir::Scalar::f32 && bound <= 0x1p24 ? "f32" : "i64";
  }

  bool has_spare_bits(const ir::Instruction& term) const {
    return term.type == ir::Scalar::f32 && term.facts.whole && term.facts.magnitude() < 0x1p18 && pixels_ <= 16;
  }

  void add_totals() {
    std::string merges;
    text_.members += "  struct Totals {\n";
    for (std::size_t k = 0; k < kernel_.accumulators.size(); ++k) {
      const ir::Accumulator& accumulator = kernel_.accumulators[k];
      const std::string_view type = type_name(accumulator.type);
      text_.members += accumulator.op == Op::sum
                           ? fmt::format("    Sum<{}> total{};\n", type, k)
                           : fmt::format("    Extreme<{}, {}, {}> total{};\n", type, accumulator.op == Op::greatest,
                                         has_spare_bits(program_[program_.outputs[accumulator.term]]), k);
      merges += fmt::format(" total{0}.merge(other.total{0});", k);
      const std::string terms = collect(accumulator.term);
      text_.after_pixels += fmt::format("    totals.total{}.template add<{}>({}, count, y * a.frame.width + x);\n", k,
                                        partial_type(accumulator), terms);
    }
    text_.members += fmt::format("    INLINE void merge(const Totals& other) {{{} }}\n  }} totals{{}};\n", merges);

    text_.end += "    if (combine_blocks(totals, a.frame, item)) {\n";
    text_.end += write_once(kernel_, kernel_.finish, 'r', [](int input) {
      return fmt::format("totals.total{}.{}", input / 2, input % 2 == 0 ? "value" : "position");
    });
    for (const plan::Store& store : kernel_.finish_stores) {
      const Format& format = kernel_.buffers[store.buffer].format;
      for (int channel = 0; channel < format.channels; ++channel) {
        text_.end += fmt::format("      *({}) = encode<{}>(r{});\n",
                                 element_address(kernel_, store.buffer, channel, "item", "0", "0"),
                                 name_of(format.type), kernel_.finish.outputs[store.first_output + channel]);
      }
    }
    text_.end += "    }\n";
  }

  void add_histogram(const plan::Histogram& histogram) {
    text_.members += fmt::format("  Histogram<{}> histogram;\n", histogram.channels);
    text_.begin += fmt::format("    histogram.begin(a.buffers[{}]);\n", histogram.buffer);
    for (int channel = 0; channel < histogram.channels; ++channel) {
      const std::string bins = collect(histogram.first_output + channel);
      text_.after_pixels +=
          fmt::format("    histogram.add(a.buffers[{}], item, {}, {}, count);\n", histogram.buffer, channel, bins);
    }
    text_.end += fmt::format("    histogram.end(a.buffers[{}], item);\n", histogram.buffer);
  }

  const plan::Kernel& kernel_;
  const ir::Program& program_;
  int pixels_;
  /// The lanes of a warp whose runs lie end to end.
  int row_lanes_;
  int spare_pixels_;
  bool aligned_;
  bool strided_;
  const Namer& name_;
  int exchanged_words_ = 0;
  SinkText text_;
};

/// Whether the compiler could find a max(x, 0) among the `used` values. ptxas 13.0 merges that into the instruction
/// that packs bytes, in a form that sm_90 rejects as illegal.
bool may_rectify(const ir::Program& program, const std::vector<bool>& used) {
  for (Id id = 0; id < program.size(); ++id) {
    const ir::Instruction& each = program[id];
    if (!used[id] || !is_real(each.type) || (each.op != Op::max && each.op != Op::min && each.op != Op::select))
      continue;
    const auto sides = std::span(each.args).subspan(each.op == Op::select ? 1 : 0, 2);
    const auto is_zero = [&](Id side) { return program[side].facts.within(0, 0); };
    const auto is_constant = [&](Id side) { return program[side].op == Op::constant; };
    if (std::ranges::any_of(sides, is_zero) && !std::ranges::all_of(sides, is_constant)) return true;
  }
  return false;
}

}  // namespace

ir::Program with_real_bytes(const plan::Kernel& kernel) {
  ir::Program program = kernel.stages.back().program;
  // A window may pass its input on as it is.
  const auto passes_one_on = [&](const plan::Stage& stage) {
    return kernel.skeleton != plan::Skeleton::resample &&
           may_rectify(stage.program, reachable(stage.program, stage.program.outputs));
  };
  if (std::any_of(kernel.stages.begin(), kernel.stages.end() - 1, passes_one_on)) return program;
  const auto bounds_by = [&](Id id, Op op, Number bound) {
    return program[id].op == op && program[program[id].args[1]].facts.within(bound, bound);
  };
  for (const plan::Store& store : kernel.stores) {
    const Format& format = kernel.buffers[store.buffer].format;
    const auto outputs = std::span(program.outputs).subspan(store.first_output, format.channels);
    if (format.type != Type::u8 || !std::ranges::all_of(outputs, [&](Id id) { return casts_small_f32(program, id); }))
      continue;
    std::vector<Id> reals(outputs.begin(), outputs.end());
    for (Id& id : reals) {
      id = program[id].args[0];
      if (bounds_by(id, Op::min, 255) && !program[program[id].args[0]].facts.maybe_nan) id = program[id].args[0];
      if (bounds_by(id, Op::max, 0)) id = program[id].args[0];
    }
    if (!may_rectify(program, reachable(program, reals))) std::ranges::copy(reals, outputs.begin());
  }
  return program;
}

SinkText write_sinks(const plan::Kernel& kernel, const ir::Program& program, const Tiling& tiling, Variant variant,
                     const Namer& name) {
  return SinkWriter(kernel, program, tiling, variant, name).write();
}

std::string write_once(const plan::Kernel& kernel, const ir::Program& program, char prefix,
                       const std::function<std::string(int)>& input) {
  const Namer name = [&](Id id) { return fmt::format("{}{}", prefix, id); };
  std::string text;
  for (Id id = 0; id < program.size(); ++id) {
    text += definition(type_name(program[id].type), name(id),
                       program[id].op == Op::input ? input(program[id].imm[0]) : expression(kernel, program, id, name));
  }
  return text;
}

}  // namespace onepass::cuda
