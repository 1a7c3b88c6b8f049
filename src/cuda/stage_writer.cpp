#include "cuda/stage_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cuda/fetch_writer.hpp"
#include "cuda/interior_writer.hpp"
#include "cuda/pair_writer.hpp"
#include "cuda/sink_writer.hpp"
#include "ir/direct.hpp"
#include "ir/guards.hpp"
#include "ir/retime.hpp"

namespace onepass::cuda {
namespace {
using ir::Id;
using ir::Op;

constexpr std::string_view stage_template = R"(struct Stage{index} {{
  static constexpr int pixels = {pixels}, outputs = {outputs};
  static constexpr int left = {left}, right = {right}, above = {above}, below = {below};
  static constexpr bool has_interior = {has_interior};
  using Output = {output};
  int item, inner, outer;
  BufferArgument own[buffer_count];
{members}
  INLINE void begin(const Arguments& a, int own_item) {{
    item = own_item;
    UNROLLED(k, buffer_count) own[k] = one_item(a.buffers[k], item);
{begin}  }}
  INLINE void fetch(const Arguments& a, Column x, int y, int rows_ahead = no_prefetch) {{
{fetch}  }}
  template <bool Interior = false, class In, class Out>
  INLINE void compute(const Arguments& a, Column x, int y, const In& in, Out& out, int count) {{
{compute}  }}
  INLINE void end(const Arguments& a) {{
{end}  }}
}};
)";

constexpr std::string_view interior_template = R"(  INLINE bool is_interior(const Arguments& a, Column x, int y) {{
    bool all = true;
    UNROLLED(i, pixels) {{
{}      all &= {};
    }}
    return all;
  }}
)";

// Uniform values are members. The rest are computed in unrolled loops over the run, one loop for each stretch of code
// with the same guard; a value that outlives its loop is an array.
class StageWriter {
 public:
  StageWriter(const plan::Kernel& kernel, const Tiling& tiling, Variant variant, std::size_t index)
      : kernel_(kernel),
        index_(index),
        program_(is_last() ? with_real_bytes(kernel) : kernel.stages[index].program),
        pixels_(stage_pixels(kernel, tiling, index)),
        fetch_(kernel, program_, variant.strided ? 1 : pixels_, variant.aligned_loads),
        pairs_(program_, pixels_),
        interior_(kernel, program_, fetch_.found(), kernel.skeleton == plan::Skeleton::map && !variant.strided),
        guards_(find_guards(program_)),
        escapes_(program_.code.size()) {
    find_stretches();
    if (is_last()) sinks_ = write_sinks(kernel, program_, tiling, variant, name_);
  }

  std::string write() const {
    const graph::Reach& reach = kernel_.stages[index_].reach;
    using fmt::arg;
    return fmt::format(fmt::runtime(stage_template), arg("index", index_), arg("pixels", pixels_),
                       arg("outputs", is_last() ? 1 : program_.outputs.size()), arg("left", reach.left),
                       arg("right", reach.right), arg("above", reach.above), arg("below", reach.below),
                       arg("output", is_last() ? "int" : type_name(program_[program_.outputs[0]].type)),
                       arg("has_interior", interior_.exists()), arg("members", members()), arg("begin", begin()),
                       arg("fetch", definitions(fetch_.needs()) + fetch_.body(scalar_)), arg("compute", compute()),
                       arg("end", sinks_.end));
  }

 private:
  struct Stretch {
    Id guard;
    std::vector<Id> values;
  };

  bool is_last() const { return index_ + 1 == kernel_.stages.size(); }
  bool is_member(Id id) const { return program_[id].varies == ir::uniform && !is_immediate(program_[id]); }
  bool is_held(Id id) const { return program_[id].op == Op::delay && !pairs_.computes(id); }
  bool has_tables() const { return is_last() && !kernel_.tables.outputs.empty(); }

  void find_stretches() {
    std::vector<std::size_t> stretch_of(program_.code.size());
    const auto open = [&](Id guard) {
      if (stretches_.empty() || stretches_.back().guard != guard) stretches_.push_back({guard, {}});
    };
    const auto use = [&](Id id) {
      if (id != ir::none && program_[id].varies != ir::uniform && stretch_of[id] != stretches_.size())
        escapes_[id] = true;
    };
    for (const Id id : streaming_order(program_)) {
      if (program_[id].varies == ir::uniform || pairs_.hides(id)) continue;
      open(guards_[id]);
      stretches_.back().values.push_back(id);
      stretch_of[id] = stretches_.size();
      use(guards_[id]);
      if (program_[id].op != Op::delay && !pairs_.computes(id)) std::ranges::for_each(program_[id].args, use);
    }
    open(ir::none);
    for (const Id output : program_.outputs) use(output);
    for (Id id = 0; id < program_.size(); ++id) {
      if (is_held(id)) use(program_[id].args[0]);
    }
  }

  std::string name(Id id, bool in_loop) const {
    if (is_immediate(program_[id])) return expression(kernel_, program_, id, {});
    return fmt::format("v{}{}", id, in_loop && escapes_[id] ? "[i]" : "");
  }

  std::string value(Id id, const Namer& names) const {
    const ir::Instruction& instruction = program_[id];
    if (pairs_.computes(id)) return PairWriter::expression(id);
    switch (instruction.op) {
      case Op::x:
      case Op::long_x: return fetch_.column();
      case Op::y: return "y";
      case Op::input: return fmt::format("in[{}][left + i + {}]", instruction.imm[0], instruction.imm[1]);
      case Op::delay: return fmt::format("held{}[i]", id);
      default: return fetch_.expression(id).value_or(expression(kernel_, program_, id, names));
    }
  }

  // Only a load may use a column beyond 32 bits.
  std::string_view type_of(Id id) const {
    return program_[id].op == Op::x && only_addresses_direct_loads(program_, id) ? "Column"
                                                                                 : type_name(program_[id].type);
  }

  std::string members() const {
    std::string text = fetch_.members() + pairs_.members() + sinks_.members;
    for (Id id = 0; id < program_.size(); ++id) {
      if (is_member(id)) text += fmt::format("  {} v{};\n", type_of(id), id);
      if (is_held(id)) text += fmt::format("  {} held{}[pixels];\n", type_of(id), id);
    }
    if (has_tables()) text += "  const u8 (*tables)[256];\n";
    if (interior_.exists()) {
      text += fmt::format(fmt::runtime(interior_template), definitions(interior_.needs()), interior_.test(scalar_));
    }
    return text;
  }

  std::string begin() const {
    std::string text;
    for (Id id = 0; id < program_.size(); ++id) {
      if (is_member(id)) text += fmt::format("    v{} = {};\n", id, value(id, name_));
    }
    if (has_tables()) {
      const std::vector<Id>& entries = kernel_.tables.outputs;
      text += fmt::format("    static_assert(threads == 256);\n    __shared__ u8 entries[{}][256];\n", entries.size());
      text += write_once(kernel_, kernel_.tables, 't', [](int) { return "thread_index()"; });
      for (std::size_t k = 0; k < entries.size(); ++k) {
        text += fmt::format("    entries[{}][thread_index()] = t{};\n", k, entries[k]);
      }
      text += "    __syncthreads();\n    tables = entries;\n";
    }
    return text + sinks_.begin;
  }

  /// Of `roots` and all that they need, outside `compute`.
  std::string definitions(const std::vector<Id>& roots) const {
    const std::vector<bool> needed = reachable(program_, roots);
    std::string text;
    for (Id id = 0; id < program_.size(); ++id) {
      if (needed[id] && program_[id].varies != ir::uniform) {
        text += definition(type_of(id), scalar_(id), value(id, scalar_));
      }
    }
    return text;
  }

  std::string compute() const {
    std::string text = fetch_.settling() + sinks_.before_pixels + pairs_.body(scalar_);
    for (Id id = 0; id < program_.size(); ++id) {
      if (escapes_[id]) text += fmt::format("    {} v{}[pixels] = {{}};\n", type_of(id), id);
    }
    for (const Stretch& stretch : stretches_) {
      if (stretch.guard != ir::none) {
        text += fmt::format("    if ([&] {{ bool any = false; UNROLLED(i, pixels) any |= {}; return any; }}())\n",
                            name_(stretch.guard));
      }
      text += "    UNROLLED(i, pixels) {\n";
      InteriorWriter::Loaded strips;
      for (const Id id : stretch.values) {
        text += interior_.load_strip(id, name_, strips);
        const std::string result = interior_.expression(id, value(id, name_), name_, strips);
        text +=
            escapes_[id] ? fmt::format("      v{}[i] = {};\n", id, result) : definition(type_of(id), name_(id), result);
      }
      if (&stretch == &stretches_.back()) text += hand_over();
      text += "    }\n";
    }
    return text + sinks_.after_pixels;
  }

  std::string hand_over() const {
    std::string text = sinks_.per_pixel;
    for (std::size_t k = 0; !is_last() && k < program_.outputs.size(); ++k) {
      text += fmt::format("      out[{}][i] = {};\n", k, name_(program_.outputs[k]));
    }
    for (Id id = 0; id < program_.size(); ++id) {
      if (is_held(id)) text += fmt::format("      held{}[i] = {};\n", id, name_(program_[id].args[0]));
    }
    return text;
  }

  const plan::Kernel& kernel_;
  std::size_t index_;
  ir::Program program_;
  int pixels_;
  FetchWriter fetch_;
  PairWriter pairs_;
  InteriorWriter interior_;
  std::vector<Id> guards_;
  std::vector<bool> escapes_;
  std::vector<Stretch> stretches_;
  Namer name_ = [this](Id id) { return name(id, true); };
  Namer scalar_ = [this](Id id) { return name(id, false); };
  SinkText sinks_;
};

}  // namespace

std::string write_stage(const plan::Kernel& kernel, const Tiling& tiling, Variant variant, std::size_t stage) {
  return StageWriter(kernel, tiling, variant, stage).write();
}

}  // namespace onepass::cuda
