#include "cuda/fetch_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace onepass::cuda {
using ir::Id;
using ir::Op;

std::string run_type(const Format& format, bool aligned) {
  return fmt::format("Run<{}, {}, pixels, {}>", name_of(format.type), format.planar ? 1 : format.channels, aligned);
}

FetchWriter::FetchWriter(const plan::Kernel& kernel, const ir::Program& program, int pixels, bool aligned)
    : kernel_(kernel), program_(program), aligned_(aligned) {
  for (Id id = 0; pixels > 1 && id < program.size(); ++id) {
    std::optional<ir::Run> run = find_run(program, id);
    if (!run) continue;
    const auto shared = std::ranges::find_if(runs_, [&](const Fetched& other) {
      return program[other.load].args == program[id].args && program[other.load].imm[0] == program[id].imm[0] &&
             plane_of(other.load) == plane_of(id);
    });
    run_of_[id] = shared - runs_.begin();
    if (shared == runs_.end()) runs_.push_back({id, std::move(*run)});
  }
}

std::string FetchWriter::members() const {
  std::string text;
  for (std::size_t k = 0; k < runs_.size(); ++k) {
    text += fmt::format("  {} run{};\n", run_type(format_of(runs_[k].load), aligned_ && !runs_[k].run.shifted), k);
  }
  return text;
}

std::vector<Id> FetchWriter::needs() const {
  std::vector<Id> needed;
  for (const auto& [load, run] : runs_) {
    needed.insert(needed.end(), {program_[load].args[1], program_[load].args[2]});
    for (const Id step : run.path) needed.push_back(program_[step].args[1]);
  }
  return needed;
}

std::string FetchWriter::column() const { return clamps() ? "lesser<Column>(x + i, a.frame.width - 1)" : "(x + i)"; }

std::string FetchWriter::load_run(std::size_t index, const Namer& name) const {
  const auto& [load, run] = runs_[index];
  std::string contiguous = clamps() ? "x + pixels <= static_cast<Column>(a.frame.width)" : "true";
  const std::string width =
      kernel_.ignores_rows ? "a.frame.width" : fmt::format("a.buffers[{}].width", program_[load].imm[0]);
  std::string first = "x";
  std::string each = column();
  for (const Id step : run.path) {
    const Id previous = program_[step].args[0];
    const auto applied_to = [&](const std::string& value) {
      return fmt::format(
          "({})", cuda::expression(kernel_, program_, step, [&](Id id) { return id == previous ? value : name(id); }));
    };
    each = applied_to(each);
    if (program_[step].op == Op::fold) {
      contiguous += fmt::format(" && {0} >= 0 && {0} + pixels <= {1}", first, name(program_[step].args[1]));
    } else {
      first = applied_to(first);
    }
  }
  return fmt::format(
      "    run{}.load(row_of<{}>(a.buffers[{}], {}, {}, {}), Column({}), {}, {}, [&](int i) {{ return {}; }});\n",
      index, name_of(format_of(load).type), program_[load].imm[0], name(program_[load].args[2]),
      name(program_[load].args[1]), plane_of(load), width, contiguous, first, each);
}

std::string FetchWriter::body(const Namer& name) const {
  std::string text;
  for (std::size_t k = 0; k < runs_.size(); ++k) text += load_run(k, name);
  return text;
}

std::optional<std::string> FetchWriter::expression(Id id) const {
  const bool to_f32 = program_[id].op == Op::cast && program_[id].type == ir::Scalar::f32;
  const Id load = to_f32 ? program_[id].args[0] : id;
  const auto run = run_of_.find(load);
  if (run == run_of_.end()) return std::nullopt;
  const Format& format = format_of(load);
  if (to_f32 && size_of(format.type) > 2) return std::nullopt;
  const std::string index = format.planar ? "i" : fmt::format("i * {} + {}", format.channels, program_[load].imm[1]);
  return to_f32 ? fmt::format("run{}.real({})", run->second, index)
                : fmt::format("decode(run{}.get({}))", run->second, index);
}

}  // namespace onepass::cuda
