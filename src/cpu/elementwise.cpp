#include "cpu/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/shape.hpp"
#include "ir/direct.hpp"

namespace onepass::cpu {
namespace {
using ir::Id;
using ir::none;
using ir::Op;

/// Adds to a program the values that stand for one of each channel.
class Merger {
 public:
  Merger(const plan::Kernel& kernel, int channels)
      : kernel_(kernel), program_(kernel.stages[0].program), channels_(channels) {}

  bool is_packed(int buffer) const {
    return kernel_.buffers[buffer].format.channels == channels_ && !kernel_.buffers[buffer].format.planar;
  }

  /// `none` if they are not alike.
  Id merged(const std::vector<Id>& ids) {  // NOLINT(misc-no-recursion): the planner bounds a program's length
    if (const auto known = merged_.find(ids); known != merged_.end()) return known->second;
    const bool shared = program_[ids[0]].varies == ir::uniform && std::ranges::count(ids, ids[0]) == channels_;
    return merged_[ids] = shared ? ids[0] : merged_pixels(ids);
  }

  ir::Program finish(std::vector<Id> outputs) const { return pruned(ir::Program{program_.code, std::move(outputs)}); }

 private:
  ir::Facts facts_of_any(const std::vector<Id>& ids) const {
    ir::Facts any = program_[ids[0]].facts;
    for (const Id id : ids) {
      const ir::Facts& own = program_[id].facts;
      any = {std::fmin(any.low, own.low), std::fmax(any.high, own.high), any.whole && own.whole,
             any.maybe_nan || own.maybe_nan};
    }
    return any;
  }

  Id merged_pixels(const std::vector<Id>& ids) {  // NOLINT(misc-no-recursion)
    ir::Instruction each = program_[ids[0]];
    const bool loads = each.op == Op::load;
    for (int c = 0; c < channels_; ++c) {
      const ir::Instruction& own = program_[ids[c]];
      if (own.op != each.op || own.type != each.type || own.varies != ir::by_pixel ||
          own.imm != (loads ? std::array{each.imm[0], c, 0} : each.imm) || (loads && own.args != each.args)) {
        return none;
      }
    }
    if (loads) return ir::is_direct(program_, ids[0]) && is_packed(each.imm[0]) ? ids[0] : none;
    for (int k = 0; k < 3 && each.args[k] != none; ++k) {
      std::vector<Id> operands;
      std::ranges::transform(ids, std::back_inserter(operands), [&](Id id) { return program_[id].args[k]; });
      each.args[k] = merged(operands);
      if (each.args[k] == none) return none;
    }
    each.facts = facts_of_any(ids);
    program_.code.push_back(each);
    return program_.size() - 1;
  }

  const plan::Kernel& kernel_;
  ir::Program program_;
  int channels_;
  std::map<std::vector<Id>, Id> merged_;
};

}  // namespace

std::optional<plan::Kernel> elementwise_form(const plan::Kernel& kernel) {
  if (kernel.skeleton != plan::Skeleton::map || !kernel.ignores_rows || kernel.counts() || kernel.stores.empty() ||
      !kernel.tables.outputs.empty()) {
    return std::nullopt;
  }
  const int channels = kernel.buffers[kernel.stores[0].buffer].format.channels;
  if (channels == 1) return std::nullopt;
  plan::Kernel form = kernel;
  Merger merger(kernel, channels);
  std::vector<Id> outputs;
  const auto walk = [&](int buffer) {
    form.buffers[buffer].format.channels = 1;
    form.buffers[buffer].format.complex = false;
  };
  for (plan::Store& store : form.stores) {
    if (!merger.is_packed(store.buffer)) return std::nullopt;
    const auto first = kernel.stages[0].program.outputs.begin() + store.first_output;
    store.first_output = static_cast<int>(outputs.size());
    if (outputs.emplace_back(merger.merged({first, first + channels})) == none) return std::nullopt;
    walk(store.buffer);
  }
  const ir::Program& program = form.stages[0].program = merger.finish(outputs);
  for (const ir::Instruction& each : program.code) {
    if (each.op == Op::load && each.varies != ir::uniform) walk(each.imm[0]);
  }
  for (const ir::Instruction& each : program.code) {
    const bool reads_one_pixel = each.op == Op::load && each.varies == ir::uniform;
    if (reads_one_pixel && form.buffers[each.imm[0]].format != kernel.buffers[each.imm[0]].format) return std::nullopt;
  }
  return form;
}

bool bind_elementwise(const plan::Kernel& kernel, const plan::Kernel& form, device::Bindings& bindings) {
  const int channels = kernel.buffers[kernel.stores[0].buffer].format.channels;
  const auto is_walked = [&](std::size_t k) { return form.buffers[k].format != kernel.buffers[k].format; };
  if (bindings.size.width > max_image_side / channels) return false;
  for (std::size_t k = 0; k < kernel.buffers.size(); ++k) {
    if (is_walked(k) && !has_runs(kernel.buffers[k].format, bindings.buffers[k].strides)) return false;
  }
  for (std::size_t k = 0; k < kernel.buffers.size(); ++k) bindings.buffers[k].size.width *= is_walked(k) ? channels : 1;
  bindings.size.width *= channels;
  return true;
}

}  // namespace onepass::cpu
