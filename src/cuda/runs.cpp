#include "cuda/runs.hpp"

#include <algorithm>
#include <numeric>

#include "base/math.hpp"
#include "base/shape.hpp"

namespace onepass::cuda {
namespace {

using ir::Id;
using ir::Op;

constexpr int max_run_bytes = 192;
constexpr int max_factor = 8;

bool same_along_row(const ir::Program& program, Id id) { return (program[id].varies & ir::by_column) == 0; }

/// From x to the column, if each step has one operand that varies along the row.
std::optional<std::vector<ColumnStep>> path_to(const ir::Program& program, Id column) {
  std::vector<ColumnStep> path;
  for (Id id = column; program[id].op != Op::x; id = program[id].args[path.front().side]) {
    const auto [a, b, c] = program[id].args;
    if (b == ir::none || c != ir::none || same_along_row(program, a) == same_along_row(program, b)) return std::nullopt;
    path.insert(path.begin(), {id, same_along_row(program, a) ? 1 : 0});
  }
  return path;
}

/// Follows a thread's columns through the path, as one base and an offset for each pixel.
class Pattern {
 public:
  Run run;
  std::vector<int> offsets;

  Pattern(const ir::Program& program, Id load, int pixels) : run{load, {}, {}}, offsets(pixels), program_(program) {
    run.multiple = pixels;
    std::iota(offsets.begin(), offsets.end(), 0);
  }

  bool follow(ColumnStep step) {
    const Op op = program_[step.id].op;
    const bool shifts = op == Op::add || (op == Op::subtract && step.side == 0);
    if ((op == Op::fold && step.side == 0) || (shifts && !run.after.empty())) {
      run.after.push_back(step);
      return true;
    }
    if (!run.after.empty()) return false;
    const ir::Instruction& other = program_[program_[step.id].args[1 - step.side]];
    if (other.op == Op::constant && other.facts.magnitude() <= max_run_bytes &&
        (step.side == 0 || op == Op::add || op == Op::multiply)) {
      return follow_constant(step, static_cast<int>(other.facts.low));
    }
    if (op != Op::add && op != Op::subtract) return false;
    if (!shifts) change([](int offset) { return -offset; });
    return rebase(step, 1);
  }

 private:
  bool follow_constant(ColumnStep step, int constant) {
    const Op op = program_[step.id].op;
    const int factor = op == Op::multiply ? constant : 1 << std::clamp(constant, 0, max_factor);
    const auto below_multiple = [&](int bits) { return bits >= 0 && bits < (run.multiple & -run.multiple); };
    switch (op) {
      case Op::add: return change([&](int offset) { return offset + constant; });
      case Op::subtract: return change([&](int offset) { return offset - constant; });
      case Op::bit_and: return below_multiple(~constant) && change([&](int offset) { return offset & constant; });
      case Op::bit_or: return below_multiple(constant) && change([&](int offset) { return offset | constant; });
      case Op::bit_xor: return below_multiple(constant) && change([&](int offset) { return offset ^ constant; });
      case Op::shift_right:
        return below_multiple(factor - 1) && change([&](int offset) { return offset >> constant; }) &&
               rebase(step, run.multiple / factor);
      case Op::multiply:
      case Op::shift_left:
        return factor > 0 && factor <= max_factor && run.multiple <= max_run_bytes &&
               change([&](int offset) { return offset * factor; }) && rebase(step, run.multiple * factor);
      default: return false;
    }
  }

  template <class Change>
  bool change(const Change& changed) {
    std::ranges::transform(offsets, offsets.begin(), changed);
    return std::ranges::all_of(offsets, [](int offset) { return std::abs(offset) <= 4 * max_run_bytes; });
  }

  bool rebase(ColumnStep step, int multiple) {
    run.to_base.push_back(step);
    run.multiple = multiple;
    return true;
  }

  const ir::Program& program_;
};

class RunFinder {
 public:
  RunFinder(const plan::Kernel& kernel, const ir::Program& program, int pixels)
      : kernel_(kernel), program_(program), pixels_(pixels) {}

  Runs find() && {
    for (Id id = 0; pixels_ > 1 && id < program_.size(); ++id) {
      if (program_[id].op == Op::load) add(id);
    }
    for (Run& run : found_.runs) round_out(run);
    return std::move(found_);
  }

 private:
  const Format& format_of(Id load) const { return kernel_.buffers[program_[load].imm[0]].format; }

  void add(Id load) {
    const auto [column, row, item] = program_[load].args;
    const auto path = path_to(program_, column);
    if (!path || !same_along_row(program_, row) || !same_along_row(program_, item)) return;
    Pattern pattern(program_, load, pixels_);
    if (!std::ranges::all_of(*path, [&](ColumnStep step) { return pattern.follow(step); })) return;
    const auto [low, high] = std::ranges::minmax(pattern.offsets);
    pattern.run.low = low;
    pattern.run.span = high - low + 1;
    if (pattern.run.span * pixel_step(format_of(load)) > max_run_bytes) return;
    const auto shared = std::ranges::find_if(found_.runs, [&](Run& other) { return merge(other, pattern.run); });
    found_.uses[load] = {static_cast<std::size_t>(shared - found_.runs.begin()), std::move(pattern.offsets)};
    if (shared == found_.runs.end()) found_.runs.push_back(std::move(pattern.run));
  }

  bool merge(Run& run, const Run& other) const {
    const auto place = [&](Id load) {
      const ir::Instruction& each = program_[load];
      return std::array{each.imm[0], each.args[1], each.args[2], format_of(load).planar ? each.imm[1] : 0};
    };
    const auto effect = [&](ColumnStep step) {
      const ir::Instruction& each = program_[step.id];
      return std::tuple(each.op, each.args[1 - step.side], each.imm[0], step.side);
    };
    const int low = std::min(run.low, other.low);
    const int span = std::max(run.low + run.span, other.low + other.span) - low;
    if (place(run.load) != place(other.load) || span > run.span + other.span ||
        span * pixel_step(format_of(run.load)) > max_run_bytes ||
        !std::ranges::equal(run.to_base, other.to_base, {}, effect, effect) ||
        !std::ranges::equal(run.after, other.after, {}, effect, effect)) {
      return false;
    }
    run.low = low;
    run.span = span;
    return true;
  }

  /// To an aligned block if one holds it, else to whole words.
  void round_out(Run& run) const {
    const int step = pixel_step(format_of(run.load));
    const auto folds = [&](ColumnStep each) { return program_[each.id].op == Op::fold; };
    if (run.low >= 0 && run.low + run.span <= run.multiple && run.multiple * step <= max_run_bytes) {
      run.low = 0;
      run.span = run.multiple;
      run.aligned = std::ranges::all_of(run.after, folds);
    } else if (run.span * step > 2) {
      run.span = static_cast<int>(round_up(run.span, 4 / std::gcd(step, 4)));
    }
  }

  const plan::Kernel& kernel_;
  const ir::Program& program_;
  int pixels_;
  Runs found_;
};

}  // namespace

Runs find_runs(const plan::Kernel& kernel, const ir::Program& program, int pixels) {
  return RunFinder(kernel, program, pixels).find();
}

}  // namespace onepass::cuda
