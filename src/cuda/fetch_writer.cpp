#include "cuda/fetch_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ir/direct.hpp"

namespace onepass::cuda {

using ir::Id;
using ir::Op;

std::string run_type(const Format& format, int pixels, bool aligned) {
  return fmt::format("Run<{}, {}, {}, {}>", name_of(format.type), format.planar ? 1 : format.channels, pixels, aligned);
}

std::optional<std::string> from_runs(const plan::Kernel& kernel, const ir::Program& program, Id id,
                                     const Locator& locate, const std::function<Id(Id)>& equivalent) {
  const auto format_of = [&](Id load) -> const Format& { return kernel.buffers[program[load].imm[0]].format; };
  const auto call = [&](std::string_view method, Id load) -> std::optional<std::string> {
    const auto place = program[load].op == Op::load ? locate(load) : std::nullopt;
    if (!place) return std::nullopt;
    const Format& format = format_of(load);
    return fmt::format("{}.{}({} * {} + {})", place->run, method, place->pixel, format.planar ? 1 : format.channels,
                       format.planar ? 0 : program[load].imm[1]);
  };
  const auto small_load = [&](Id cast) {
    const Id load = program[cast].args[0];
    const bool widens = program[cast].op == Op::cast && program[cast].type == ir::Scalar::f32;
    return widens && program[load].op == Op::load && size_of(format_of(load).type) <= 2 ? load : ir::none;
  };
  if (small_load(id) != ir::none) return call("real", small_load(id));
  if (program[id].op == Op::subtract) {
    const Id a = small_load(equivalent(program[id].args[0]));
    const Id b = small_load(equivalent(program[id].args[1]));
    if (a == ir::none || b == ir::none || format_of(a).type != format_of(b).type) return std::nullopt;
    const auto first = call("biased", a);
    const auto second = call("biased", b);
    return first && second ? std::optional(fmt::format("{} - {}", *first, *second)) : std::nullopt;
  }
  const auto element = call("get", id);
  return element ? std::optional(fmt::format("decode({})", *element)) : std::nullopt;
}

FetchWriter::FetchWriter(const plan::Kernel& kernel, const ir::Program& program, int pixels, bool aligned)
    : kernel_(kernel),
      program_(program),
      pixels_(pixels),
      aligned_(aligned),
      found_(find_runs(kernel, program, pixels)) {}

std::string FetchWriter::members() const {
  std::string text;
  for (std::size_t k = 0; k < found_.runs.size(); ++k) {
    const Run& run = found_.runs[k];
    text += fmt::format("  {} run{};\n", run_type(format_of(run.load), run.span, aligned_ && run.aligned), k);
  }
  return text;
}

std::vector<Id> FetchWriter::needs() const {
  std::vector<Id> needed;
  for (const Run& run : found_.runs) {
    needed.insert(needed.end(), {program_[run.load].args[1], program_[run.load].args[2]});
    for (const auto* steps : {&run.to_base, &run.after}) {
      for (const auto [id, side] : *steps) needed.push_back(program_[id].args[1 - side]);
    }
  }
  return needed;
}

std::string FetchWriter::column() const { return clamps() ? "lesser<Column>(x + i, a.frame.width - 1)" : "(x + i)"; }

std::string FetchWriter::applied(ColumnStep step, const std::string& column, const Namer& name) const {
  const Id previous = program_[step.id].args[step.side];
  return fmt::format(
      "({})", cuda::expression(kernel_, program_, step.id, [&](Id id) { return id == previous ? column : name(id); }));
}

std::string FetchWriter::load_run(std::size_t index, const Namer& name) const {
  const Run& run = found_.runs[index];
  const ir::Instruction& load = program_[run.load];
  const std::string width = clamps() && is_direct(program_, run.load) && run.span == pixels_
                                ? "Column(a.frame.width)"
                                : fmt::format("Column(a.buffers[{}].width)", load.imm[0]);
  std::string first = "x";
  for (const ColumnStep step : run.to_base) first = applied(step, first, name);
  if (run.low != 0) first = fmt::format("({} + {})", first, run.low);
  std::string each = fmt::format("({} + i)", first);
  std::vector<std::string> conditions;
  const auto require_inside = [&](const std::string& size) {
    if (first != "x" || !clamps()) conditions.push_back(first + " >= 0");
    conditions.push_back(fmt::format("{} + {} <= {}", first, run.span, size));
  };
  for (const ColumnStep step : run.after) {
    each = applied(step, each, name);
    if (program_[step.id].op == Op::fold) {
      require_inside(name(program_[step.id].args[1]));
    } else {
      first = applied(step, first, name);
    }
  }
  const std::string call =
      fmt::format("    run{}.fetch({{{}, {}, {}, rows_ahead}}, {}", index, buffer_item(load.imm[0], name(load.args[2])),
                  name(load.args[1]), plane_of(run.load), width);
  // Without a fold, nothing keeps the pixels that no one needs inside the buffer.
  if (run.after.empty()) {
    if (first == "x" && clamps()) return call + ", x);\n";
    require_inside(width);
    each = fmt::format("Column(clamp_index({}, {}))", each, width);
  }
  return fmt::format("{}, {}, Column({}), [&](int i) {{ return {}; }});\n", call, fmt::join(conditions, " && "), first,
                     each);
}

std::string FetchWriter::settling() const {
  std::string text;
  for (std::size_t k = 0; k < found_.runs.size(); ++k) text += fmt::format("    run{}.settle();\n", k);
  return text;
}

std::string FetchWriter::body(const Namer& name) const {
  std::string text;
  for (std::size_t k = 0; k < found_.runs.size(); ++k) text += load_run(k, name);
  return text;
}

std::optional<std::string> FetchWriter::expression(Id id) const {
  return from_runs(kernel_, program_, id, [&](Id load) -> std::optional<RunPixel> {
    const auto use = found_.uses.find(load);
    if (use == found_.uses.end()) return std::nullopt;
    const auto& [run, offsets] = use->second;
    const bool consecutive =
        std::ranges::adjacent_find(offsets, [](int a, int b) { return b != a + 1; }) == offsets.end();
    const std::string offset =
        consecutive ? fmt::format("i + {}", offsets[0]) : fmt::format("nth(i, {})", fmt::join(offsets, ", "));
    return RunPixel{fmt::format("run{}", run), fmt::format("({} - {})", offset, found_.runs[run].low)};
  });
}

}  // namespace onepass::cuda
