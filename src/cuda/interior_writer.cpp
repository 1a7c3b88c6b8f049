#include "cuda/interior_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/math.hpp"
#include "base/shape.hpp"
#include "cuda/fetch_writer.hpp"

namespace onepass::cuda {
namespace {
using ir::Id;
using ir::Op;

constexpr int word_bytes = 4;

/// A coordinate as another value plus a small constant.
std::pair<Id, int> split_offset(const ir::Program& program, Id coordinate) {
  constexpr int max_offset = 8;
  const auto [a, b, c] = program[coordinate].args;
  if (program[coordinate].op == Op::add && program[b].op == Op::constant && program[b].facts.magnitude() <= max_offset)
    return {a, static_cast<int>(program[b].facts.low)};
  return {coordinate, 0};
}

}  // namespace

InteriorWriter::InteriorWriter(const plan::Kernel& kernel, const ir::Program& program, const Runs& runs, bool enabled)
    : kernel_(kernel), program_(program) {
  const auto folds_each_pixel = [&](Id id) { return program[id].op == Op::fold && program[id].varies == ir::by_pixel; };
  std::map<std::array<int, 5>, std::map<Id, int>> neighbours;
  for (Id id = 0; enabled && id < program.size(); ++id) {
    const auto [column, row, item] = program[id].args;
    if (program[id].op != Op::load || program[column].op != Op::fold) continue;
    if (folds_each_pixel(column) && folds_each_pixel(row)) {
      margins_.insert({{column, 0}, {row, 0}});
    } else if (program[column].varies != ir::by_column || runs.uses.contains(id)) {
      continue;
    }
    const auto [base, offset] = split_offset(program, program[column].args[0]);
    const auto [buffer, channel, unused] = program[id].imm;
    neighbours[{buffer, format_of(id).planar ? channel : 0, item, row, base}][id] = offset;
  }
  for (const auto& [place, offsets] : neighbours) add_strip(offsets);
}

void InteriorWriter::add_strip(const std::map<Id, int>& offsets) {
  const auto [low, high] = std::ranges::minmax(offsets | std::views::values);
  const int step = pixel_step(format_of(offsets.begin()->first));
  // A strip takes a word more than its length, and then has to be shifted into place.
  if (std::ssize(offsets) < ceil_div(i64{high - low + 1} * step, word_bytes) + 3) return;
  for (const auto& [load, offset] : offsets) {
    taps_[load] = {strips_.size(), offset};
    // Its outer words must not leave the row.
    int& margin = margins_[program_[load].args[0]];
    margin = std::max(margin, static_cast<int>(ceil_div(word_bytes - 1, step)));
  }
  strips_.push_back({low, high});
}

std::vector<Id> InteriorWriter::needs() const {
  std::vector<Id> needed;
  for (const auto& [fold, margin] : margins_)
    needed.insert(needed.end(), {program_[fold].args[0], program_[fold].args[1]});
  return needed;
}

std::string InteriorWriter::test(const Namer& name) const {
  // Of the taps around one coordinate, only the outer two need a test.
  std::map<std::pair<Id, Id>, Strip> reaches;
  for (const auto& [fold, margin] : margins_) {
    const auto [base, offset] = split_offset(program_, program_[fold].args[0]);
    Strip& reach = reaches.try_emplace({base, program_[fold].args[1]}, Strip{offset, offset}).first->second;
    reach = {std::min(reach.low, offset - margin), std::max(reach.high, offset + margin)};
  }
  std::string text = "true";
  for (const auto& [axis, reach] : reaches) {
    text += fmt::format(" & (u32({} + {}) < u32(not_negative({} - {})))", name(axis.first), reach.low,
                        name(axis.second), reach.high - reach.low);
  }
  return text;
}

std::string InteriorWriter::load_strip(Id id, const Namer& name, Loaded& loaded) const {
  const auto tap = taps_.find(id);
  if (tap == taps_.end() || !loaded.insert(tap->second.strip).second) return {};
  const auto [low, high] = strips_[tap->second.strip];
  const auto [column, row, item] = program_[id].args;
  const Format& format = format_of(id);
  return fmt::format("      {0} strip{1};\n      if constexpr (Interior) strip{1}.gather({2});\n",
                     run_type(format, high - low + 1, false), tap->second.strip,
                     element_address(kernel_, program_[id].imm[0], format.planar ? program_[id].imm[1] : 0, name(item),
                                     name(row), fmt::format("{} - {}", name(column), tap->second.offset - low)));
}

bool InteriorWriter::holds_inside(Id condition) const {
  const auto [a, b, c] = program_[condition].args;
  if (program_[condition].op == Op::bit_and) return holds_inside(a) && holds_inside(b);
  return program_[condition].op == Op::equal && margins_.contains(a) && program_[a].args[0] == b;
}

std::string InteriorWriter::expression(Id id, const std::string& general, const Namer& name,
                                       const Loaded& loaded) const {
  const auto inside = [&](const std::string& cheaper) { return fmt::format("Interior ? {} : {}", cheaper, general); };
  if (margins_.contains(id)) return inside(name(program_[id].args[0]));
  const auto locate = [&](Id load) -> std::optional<RunPixel> {
    const auto tap = taps_.find(load);
    if (tap == taps_.end() || !loaded.contains(tap->second.strip)) return std::nullopt;
    const auto [strip, offset] = tap->second;
    return RunPixel{fmt::format("strip{}", strip), std::to_string(offset - strips_[strip].low)};
  };
  const auto direct = from_runs(kernel_, program_, id, locate, [&](Id operand) {
    const auto [condition, chosen, otherwise] = program_[operand].args;
    return program_[operand].op == Op::select && holds_inside(condition) ? chosen : operand;
  });
  return direct ? inside(*direct) : general;
}

}  // namespace onepass::cuda
