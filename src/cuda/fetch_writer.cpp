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

Id load_behind(const plan::Kernel& kernel, const ir::Program& program, Id id) {
  if (program[id].op != Op::cast || program[id].type != ir::Scalar::f32) return id;
  const ir::Instruction& operand = program[program[id].args[0]];
  return operand.op == Op::load && size_of(kernel.buffers[operand.imm[0]].format.type) <= 2 ? program[id].args[0] : id;
}

std::string run_element(const plan::Kernel& kernel, const ir::Program& program, Id id, const std::string& run,
                        const std::string& pixel) {
  const Id load = load_behind(kernel, program, id);
  const auto [buffer, channel, unused] = program[load].imm;
  const Format& format = kernel.buffers[buffer].format;
  const std::string index = format.planar ? pixel : fmt::format("{} * {} + {}", pixel, format.channels, channel);
  return load != id ? fmt::format("{}.real({})", run, index) : fmt::format("decode({}.get({}))", run, index);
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
  // Without a fold, nothing keeps the pixels that no one needs inside the buffer.
  if (run.after.empty()) {
    require_inside(width);
    each = first == "x" ? fmt::format("lesser<Column>({}, {} - 1)", each, width)
                        : fmt::format("Column(clamp_index({}, {}))", each, width);
  }
  return fmt::format(
      "    run{0}.load(row_of<{1}>({3}, {4}, {5}), {6}, {7}, Column({8}),\n"
      "              [&](int i) {{ return {9}; }}, bytes_ahead(a.buffers[{2}], {4}, rows_ahead));\n",
      index, name_of(format_of(run.load).type), load.imm[0], buffer_item(load.imm[0], name(load.args[2])),
      name(load.args[1]), plane_of(run.load), width, fmt::join(conditions, " && "), first, each);
}

std::string FetchWriter::body(const Namer& name) const {
  std::string text;
  for (std::size_t k = 0; k < found_.runs.size(); ++k) text += load_run(k, name);
  return text;
}

std::optional<std::string> FetchWriter::expression(Id id) const {
  const auto use = found_.uses.find(load_behind(kernel_, program_, id));
  if (use == found_.uses.end()) return std::nullopt;
  const auto& [run, offsets] = use->second;
  const bool consecutive =
      std::ranges::adjacent_find(offsets, [](int a, int b) { return b != a + 1; }) == offsets.end();
  const std::string offset =
      consecutive ? fmt::format("i + {}", offsets[0]) : fmt::format("nth(i, {})", fmt::join(offsets, ", "));
  return run_element(kernel_, program_, id, fmt::format("run{}", run),
                     fmt::format("({} - {})", offset, found_.runs[run].low));
}

}  // namespace onepass::cuda
