#include "cpu/code.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "cpu/chains.hpp"
#include "cpu/shifts.hpp"
#include "ir/direct.hpp"
#include "ir/guards.hpp"

namespace onepass::cpu {
namespace {
using ir::Id;
using ir::none;
using ir::Op;

/// Inputs point into another stage's rows, and uniform values are one block; outputs and delays need rows of their own.
/// In a band, delays only point into their operands. A cast to the same type stands for the copy.
ir::Program with_own_rows(const ir::Program& source, bool in_band) {
  ir::Program program;
  std::vector<Id> moved(source.code.size());
  const auto is_borrowed = [&](Id id) {
    return program[id].op == Op::input || (in_band && program[id].op == Op::delay);
  };
  const auto own = [&](Id id) {
    if (!is_borrowed(id) && program[id].varies == ir::by_pixel) return id;
    program.code.push_back({Op::cast, program[id].type, {id, none, none}, {}, program[id].facts, ir::by_pixel});
    return program.size() - 1;
  };
  for (Id id = 0; id < source.size(); ++id) {
    ir::Instruction instruction = source[id];
    for (Id& arg : instruction.args) arg = arg == none ? none : moved[arg];
    if (instruction.op == Op::delay && !(in_band && is_borrowed(instruction.args[0]))) {
      // A delay trades rows with its operand, which only one can do. Narrowing may have made two of them alike.
      const auto twin = std::ranges::find_if(program.code, [&](const ir::Instruction& earlier) {
        return earlier.op == Op::delay && earlier.args[0] == instruction.args[0];
      });
      moved[id] = static_cast<Id>(twin - program.code.begin());
      if (twin != program.code.end()) continue;
      instruction.args[0] = own(instruction.args[0]);
      // Unlike an input, the copy is aligned.
      if (source[source[id].args[0]].op == Op::input) moved[source[id].args[0]] = instruction.args[0];
    }
    moved[id] = program.size();
    program.code.push_back(instruction);
  }
  for (const Id output : source.outputs) program.outputs.push_back(own(moved[output]));
  return program;
}

class Scheduler {
 public:
  Scheduler(Code& code, const plan::Kernel& kernel)
      : code_(code),
        program_(code.program),
        kernel_(kernel),
        guards_(find_guards(program_)),
        users_(program_.code.size()),
        done_(program_.code.size()) {
    for (Id id = 0; id < program_.size(); ++id) {
      for (const Id arg : program_[id].args) {
        if (arg != none) users_[arg].push_back(id);
      }
    }
    for (const Id output : program_.outputs) users_[output].push_back(none);
  }

  void schedule() {
    for (Id id = 0; id < program_.size(); ++id) {
      const ir::Instruction& instruction = program_[id];
      if (instruction.op == Op::input) {
        code_.inputs.push_back({id, instruction.imm[0], instruction.imm[1], size_of(instruction.type)});
      } else if (instruction.op == Op::delay) {
        code_.delays.insert(code_.delays.begin(), {id, instruction.args[0]});
      } else if (instruction.op == Op::load) {
        add_load(id);
      } else if (!done_[id] && !needs_no_row(id)) {
        add_step(id, kernel_for(id), -1);
      }
    }
  }

 private:
  /// A band's loads, and a map's direct ones, know their place without a row that holds it.
  bool needs_no_row(Id id) const {
    if (code_.is_for_bands) return program_[id].varies == ir::by_column || program_[id].varies == ir::by_row;
    return slides(id) || (kernel_.skeleton == plan::Skeleton::map && ir::only_addresses_direct_loads(program_, id));
  }

  /// Whether a value only gives the columns of loads from one row, and is a strip's columns plus a number for that row.
  /// The columns are then looked at once, rather than in each row.
  bool slides(Id id) const {
    const auto [a, b, c] = program_[id].args;
    const auto reads_one_row = [&](Id user) {
      return user != none && program_[user].op == Op::load && !code_.is_wide(program_[user].args[1]) &&
             !code_.is_wide(program_[user].args[2]);
    };
    return program_[id].op == Op::add && program_[a].varies == ir::by_column && program_[b].varies == ir::by_row &&
           guards_[id] == none && std::ranges::all_of(users_[id], reads_one_row);
  }

  RowOp kernel_for(Id id) const {
    const ir::Instruction& instruction = program_[id];
    if (instruction.op <= Op::lookup) return nullptr;
    const bool copies = instruction.op == Op::cast && program_[instruction.args[0]].type == instruction.type;
    if (copies) return find_copy(instruction.type);
    return converter_for(id) != nullptr ? nullptr : find_row_op(program_, id);
  }

  Convert converter_for(Id id) const {
    if (program_[id].op != Op::cast) return nullptr;
    const ir::Scalar from = program_[program_[id].args[0]].type;
    const ir::Scalar to = program_[id].type;
    if (is_narrow(from)) return find_decode(element_of(from), to);
    return is_narrow(to) ? find_encode(from, element_of(to)) : nullptr;
  }

  void add_step(Id id, RowOp kernel, int fetch) {
    const ir::Varies varies = program_[id].varies;
    auto& steps = varies == ir::uniform ? code_.per_item : varies == ir::by_column ? code_.per_strip : code_.per_row;
    Step& step = steps.emplace_back(
        Step{id, kernel, converter_for(id), program_[id].args, fetch, &steps == &code_.per_row ? guards_[id] : none});
    step.wide = code_.is_wide(id);
    for (int k = 0; kernel != nullptr && k < 3; ++k) {
      step.operands[k] = step.args[step.args[k] == none ? 0 : k];
      step.steps[k] = code_.is_wide(step.operands[k]) ? block_lanes : 0;
    }
  }

  void add_load(Id id) {
    const ir::Instruction& load = program_[id];
    const Format& format = kernel_.buffers[load.imm[0]].format;
    // A small integer that is only ever used in a wider type is decoded straight to that, unless a chain widens it.
    Id value = id;
    if (const Id user = users_[id][0];
        users_[id].size() == 1 && user != none && size_of(format.type) <= 2 && program_[user].op == Op::cast &&
        (is_narrow(load.type) || program_[user].type == ir::Scalar::f32) &&
        ir::size_of(program_[user].type) > size_of(format.type) && program_[user].varies == load.varies &&
        (!is_narrow(load.type) || code_.link_kernels == nullptr || users_[user] == std::vector{none})) {
      value = user;
      done_[user] = true;
    }
    const int channel = load.imm[1];
    const auto key = [&](int offset) {
      return std::array{load.imm[0], load.args[0], load.args[1], load.args[2], guards_[id], offset};
    };
    if (const auto first = fetch_of_.find(key(0)); offset_of(load) != 0 && first != fetch_of_.end()) {
      Fetch& shared = code_.fetches[first->second];
      if (const Id row = shared.values[channel]; row != none && program_[row].type == program_[value].type) {
        shared.taps.push_back({value, row, offset_of(load)});
        shared.reach = std::max(shared.reach, offset_of(load));
        return;
      }
    }
    const auto [entry, added] = fetch_of_.try_emplace(key(offset_of(load)), static_cast<int>(code_.fetches.size()));
    if (added) {
      code_.fetches.emplace_back(kernel_, program_, id);
      add_step(id, nullptr, entry->second);
      if (slides(load.args[0])) {
        code_.per_row.back().args[0] = program_[load.args[0]].args[0];
        code_.fetches.back().slide = program_[load.args[0]].args[1];
        code_.fetches.back().keeps_columns = true;
      }
    }
    Fetch& fetch = code_.fetches[entry->second];
    fetch.values[channel] = value;
    fetch.decode[channel] = find_decode(format.type, program_[value].type);
    fetch.lane_bytes[channel] = ir::size_of(program_[value].type);
    fetch.plain[channel] = fetch.lane_bytes[channel] == fetch.element_bytes;
    fetch.as_stored = fetch.as_stored && fetch.plain[channel];
  }

  Code& code_;
  const ir::Program& program_;
  const plan::Kernel& kernel_;
  std::vector<Id> guards_;
  std::vector<std::vector<Id>> users_;
  std::vector<bool> done_;
  std::map<std::array<int, 6>, int> fetch_of_;
};

/// The rows that a step or a link reads and writes.
struct Action {
  std::vector<Id> reads;
  std::vector<Id> writes;
  bool ends_step = false;
};

std::vector<Action> actions_of(const Code& code, const std::vector<Step>& steps) {
  std::vector<Action> actions;
  for (const Step& step : steps) {
    actions.push_back({{step.args[0], step.args[1], step.args[2], step.guard}, code.results_of(step)});
    for (const auto& [kernel, start, operands, result, other_result, more_in_run] : step.links)
      actions.push_back({{start.value, operands[0].value, operands[1].value}, {result.value, other_result.value}});
    actions.back().ends_step = true;
  }
  for (Action& action : actions) {
    std::erase(action.reads, none);
    std::erase(action.writes, none);
  }
  return actions;
}

}  // namespace

Code::Code(const ir::Program& source, const plan::Kernel& kernel, Use use)
    : program(use == Use::bare_outputs ? source : with_own_rows(source, use == Use::band)),
      is_for_bands(use == Use::band),
      local(program.code.size()) {
  Scheduler(*this, kernel).schedule();
  make_chains(*this);
  for (const Id output : program.outputs) output_bytes.push_back(ir::size_of(program[output].type));
  shorten_blocks();
  assign_rows();
  takes_rows_in_lanes = std::ranges::all_of(per_row, [&](const Step& step) {
    return !step.wide && step.guard == none && (step.kernel != nullptr || program[step.id].op == Op::y);
  });
  is_exact = std::ranges::none_of(per_row, [](const Step& step) { return step.wide && step.kernel != nullptr; });
}

/// Links, loads and a mover take a block's first lane for all. Only row kernels read the others.
void Code::shorten_blocks() {
  std::vector<bool> read_in_full(program.code.size());
  for (Step& step : std::views::reverse(per_row)) {
    if (!step.wide && std::ranges::none_of(results_of(step), [&](Id id) { return read_in_full[id]; })) step.lanes = 1;
    if (step.fetch >= 0 || step.lanes == 1) continue;
    for (const Id arg : step.args) {
      if (arg != none) read_in_full[arg] = true;
    }
  }
}

std::vector<Id> Code::results_of(const Step& step) const {
  if (step.fetch < 0) return {step.id};
  std::vector<Id> values;
  std::ranges::copy_if(fetches[step.fetch].values, std::back_inserter(values), [](Id id) { return id != none; });
  for (const Fetch::Tap& tap : fetches[step.fetch].taps) values.push_back(tap.id);
  return values;
}

void Code::assign_rows() {
  const auto extent_of = [&](Id id) -> Extent {
    const i64 size = ir::size_of(program[id].type);
    if (!is_wide(id)) return {round_up(block_lanes * size, 64)};
    return local[id] ? Extent{chain_bytes} : Extent{round_up(spare_lanes * size, chain_bytes), size};
  };
  const auto give_new_row = [&](Id id) {
    const Extent row = extent_of(id);
    offsets[id] = std::exchange(memory, {memory.fixed + row.fixed, memory.per_lane + row.per_lane});
  };
  offsets.resize(program.code.size());
  for (const auto* steps : {&per_item, &per_strip}) {
    for (const Action& action : actions_of(*this, *steps)) std::ranges::for_each(action.writes, give_new_row);
  }

  // The action after which a value's row is free; null for those that must keep theirs.
  const std::vector<Action> actions = actions_of(*this, per_row);
  std::vector<const Action*> last_use(program.code.size());
  std::set<Extent> busy_rows;
  for (const Action& action : actions) {
    for (const Id arg : action.reads) {
      if (program[arg].varies == ir::by_pixel && program[arg].op != Op::input) last_use[arg] = &action;
    }
  }
  for (const Id output : program.outputs) last_use[output] = nullptr;
  for (const auto [delay, source] : delays) {
    last_use[delay] = last_use[source] = nullptr;
    if (!is_for_bands) give_new_row(delay);
  }

  std::vector<bool> is_tap(program.code.size());
  for (const Fetch& fetch : fetches) {
    for (const Fetch::Tap& tap : fetch.taps) {
      last_use[tap.id] = last_use[tap.row] = nullptr;
      is_tap[tap.id] = true;
    }
  }

  const auto touch = [&](Id id) {
    const bool has_row = is_for_bands ? program[id].varies == ir::by_pixel && program[id].op != Op::delay : is_wide(id);
    if (has_row && !is_tap[id] && !local[id] && program[id].op != Op::input && busy_rows.insert(offsets[id]).second)
      lane_bytes += ir::size_of(program[id].type);
  };
  std::map<Extent, std::vector<Extent>> free_rows;
  // A chain may go over its last lanes twice, and so must not overwrite what it reads from other steps.
  std::vector<Id> spent;
  const auto free_row = [&](Id id) { free_rows[extent_of(id)].push_back(offsets[id]); };
  for (const Action& action : actions) {
    for (const Id value : action.writes) {
      if (is_tap[value]) continue;
      auto& rows = free_rows[extent_of(value)];
      if (last_use[value] == nullptr || rows.empty()) {
        give_new_row(value);
      } else {
        offsets[value] = rows.back();
        rows.pop_back();
      }
      touch(value);
    }
    for (const Id arg : action.reads) {
      touch(arg);
      if (last_use[arg] != &action) continue;
      local[arg] ? free_row(arg) : spent.push_back(arg);
      last_use[arg] = nullptr;
    }
    if (action.ends_step) std::ranges::for_each(std::exchange(spent, {}), free_row);
  }
  for (const Fetch& fetch : fetches) {
    for (const auto [id, row, lanes_on] : fetch.taps)
      offsets[id] = {offsets[row].fixed + i64{lanes_on} * ir::size_of(program[id].type), offsets[row].per_lane};
  }
  // A window's chains read whole blocks from the middle of a row.
  memory.fixed += chain_bytes;
}

}  // namespace onepass::cpu
