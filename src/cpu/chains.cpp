#include "cpu/chains.hpp"

#include <algorithm>
#include <set>

namespace onepass::cpu {
namespace {
using ir::Id;
using ir::none;
using ir::Op;

/// A build without tail calls nests this deep.
constexpr std::size_t max_links = 128;

Source narrow_source(ir::Scalar type) {
  return type == ir::Scalar::u8 ? Source::bytes : type == ir::Scalar::i16 ? Source::shorts : Source::unsigned_shorts;
}

class Chainer {
 public:
  Chainer(Code& code, const LinkKernels& kernels)
      : code_(code), program_(code.program), kernels_(kernels), widened_(program_.code.size()) {
    steps_.swap(code.per_row);
    widen_in_place();
    for (const Step& step : steps_) lane_bytes_.push_back(lane_bytes_of(step));
  }

  void join() && {
    std::vector<std::vector<int>> waiters(program_.code.size());
    std::vector<int> missing(steps_.size());
    std::vector<bool> made_here(program_.code.size());
    std::set<int> ready;
    for (int k = 0; k < std::ssize(steps_); ++k) {
      const Step& step = steps_[k];
      const Id slide = step.fetch < 0 ? none : code_.fetches[step.fetch].slide;
      for (const Id arg : {step.args[0], step.args[1], step.args[2], step.guard, slide}) {
        if (arg == none || !made_here[maker_of(arg)]) continue;
        waiters[maker_of(arg)].push_back(k);
        ++missing[k];
      }
      for (const Id value : code_.results_of(step)) made_here[value] = true;
      if (missing[k] == 0) ready.insert(k);
    }
    const auto finish = [&](int k) {
      ready.erase(k);
      for (const Id value : code_.results_of(steps_[k])) {
        for (const int waiter : waiters[value]) {
          if (--missing[waiter] == 0) ready.insert(waiter);
        }
      }
    };
    const auto first_use = [&](int k) {
      const std::vector<int>& users = waiters[steps_[k].id];
      const auto found = std::ranges::find(users, 0, [&](int user) { return missing[user]; });
      return found != users.end() ? *found : std::ssize(steps_);
    };
    while (!ready.empty()) {
      const int next = *std::ranges::min_element(ready, {}, [&](int k) { return rank(k); });
      add(next);
      finish(next);
      if (lane_bytes_[next] == 0) continue;
      const auto found = std::ranges::find_if(ready, [&](int k) { return are_opposites(next, k); });
      if (found == ready.end()) continue;
      const int opposite = *found;
      finish(opposite);
      const auto [kept, other] = std::ranges::minmax({next, opposite}, {}, first_use);
      pair_up(steps_[kept].id, steps_[other].id);
    }
    drop_needless_stores();
    for (Step& step : code_.per_row) {
      if (step.links.empty()) continue;
      step.links.push_back({kernels_.end});
      drop_identities(step);
      join_runs(step.links);
    }
  }

 private:
  /// Bytes that are only ever multiplied and added, or subtracted from, are widened by each link that does that. So is
  /// a narrow value on its way to 64 bits.
  void widen_in_place() {
    for (const Step& step : steps_) {
      if (program_[step.id].op != Op::cast || !code_.is_wide(step.args[0])) continue;
      const ir::Scalar from = program_[step.args[0]].type;
      const ir::Scalar to = program_[step.id].type;
      widened_[step.id] = to == ir::Scalar::f32 ? from == ir::Scalar::u8 : to == ir::Scalar::i32 && is_narrow(from);
    }
    for (const Id output : program_.outputs) widened_[output] = false;
    for (const ir::Instruction& user : program_.code) {
      for (int k = widens_first_operand(user) ? 1 : 0; k < 3; ++k) {
        if (user.args[k] != none) widened_[user.args[k]] = false;
      }
    }
    std::erase_if(steps_, [&](const Step& step) { return widened_[step.id]; });
  }

  bool widens_first_operand(const ir::Instruction& user) const {
    if (user.op == Op::cast) return size_of(user.type) == 8 && program_[user.args[0]].type == ir::Scalar::i32;
    return (user.op == Op::fma || user.op == Op::subtract) && user.type == ir::Scalar::f32;
  }

  Id row_of(Id value) const { return widened_[value] ? program_[value].args[0] : value; }

  /// The value whose step writes this one's row.
  Id maker_of(Id value) const {
    value = row_of(value);
    while (code_.is_for_bands && program_[value].op == Op::delay) value = program_[value].args[0];
    return value;
  }

  Source source_of(Id value) const {
    return widened_[value] ? Source::bytes : code_.is_wide(value) ? Source::row : Source::number;
  }

  /// The link for a step whose operand number `held` is in the registers. It has no kernel if there is none.
  Link link_for(const Step& step, int held) const {
    const ir::Instruction& instruction = program_[step.id];
    const Id first = step.args[0];
    Link link{.start = {step.args[held]}, .result = {step.id}};
    if (instruction.op == Op::cast && widened_[first])
      return {kernels_.find_load(narrow_source(program_[row_of(first)].type), instruction.type),
              {},
              {{{row_of(first)}}},
              link.result};
    if (step.args[held] == none || widened_[step.args[held]]) return link;
    const ir::Scalar from = program_[first].type;
    if (instruction.op == Op::cast && from == ir::Scalar::f64 && instruction.type == ir::Scalar::i32) {
      if (program_[first].facts.within(-0x1p30, 0x1p30)) link.kernel = kernels_.find_narrowing(from, instruction.type);
      return link;
    }
    if (instruction.op == Op::cast && from != instruction.type &&
        std::max(size_of(from), size_of(instruction.type)) > 4) {
      const bool is_whole = !is_real(from) && is_real(instruction.type);
      if (size_of(from) != 4 || (is_real(from) && !is_real(instruction.type)) || !code_.is_wide(first)) return link;
      return {kernels_.find_load(is_whole ? Source::whole_words : Source::words, instruction.type),
              {},
              {{{first}}},
              link.result};
    }
    if (instruction.op == Op::cast && size_of(from) > size_of(instruction.type)) {
      link.kernel = kernels_.find_narrowing(from, instruction.type);
    } else if (instruction.op == Op::cast && is_narrow(from) && from != instruction.type) {
      if (!code_.is_wide(first)) return link;
      return {kernels_.find_load(narrow_source(from), instruction.type), {}, {{{first}}}, link.result};
    } else if (instruction.op == Op::bitcast ||
               (instruction.op == Op::cast && is_real(from) == is_real(instruction.type))) {
      link.kernel = kernels_.find_identity(from);
    } else {
      std::array<Source, 2> others{};
      for (int k = 0, other = 0; k < 3; ++k) {
        if (k == held || step.args[k] == none) continue;
        const bool multiplies = instruction.op == Op::multiply || instruction.op == Op::fma;
        const bool squares = multiplies && first == step.args[1] && k + held == 1;
        others.at(other) = squares ? Source::held : source_of(step.args[k]);
        link.operands.at(other++) = {squares ? none : row_of(step.args[k])};
      }
      link.kernel = kernels_.find_arithmetic(program_, step.id, held, others);
    }
    return link;
  }

  /// Best is to go on from the value in the registers, and then to start from a row.
  Link best_link(const Step& step) const {
    const auto rank = [&](const Link& link) {
      if (link.kernel == nullptr) return 3;
      return link.start.value == held_ || link.start.value == none ? 0 : code_.is_wide(link.start.value) ? 1 : 2;
    };
    return std::ranges::min({link_for(step, 0), link_for(step, 1), link_for(step, 2)}, {}, rank);
  }

  /// Of the chain that the step can be in, or 0 if there is none.
  int lane_bytes_of(const Step& step) const {
    const ir::Instruction& instruction = program_[step.id];
    if (!step.wide || instruction.op <= Op::lookup) return 0;
    const int bytes = std::max(size_of(instruction.type), size_of(program_[step.args[0]].type));
    return bytes <= 8 && best_link(step).kernel != nullptr ? bytes : 0;
  }

  bool extends_chain(int k) const {
    if (code_.per_row.empty() || lane_bytes_[k] == 0) return false;
    const Step& last = code_.per_row.back();
    return last.lane_bytes == lane_bytes_[k] && last.guard == steps_[k].guard && last.links.size() < max_links;
  }

  /// Chains are longest if they start only once nothing else is left to do.
  int rank(int k) const {
    if (!extends_chain(k)) return lane_bytes_[k] == 0 ? 2 : 3;
    return std::ranges::count(steps_[k].args, held_) != 0 ? 0 : 1;
  }

  void add(int k) {
    const Step& step = steps_[k];
    if (lane_bytes_[k] == 0) return code_.per_row.push_back(step);
    if (extends_chain(k) && completes_interpolation(step)) return interpolate(step);
    if (!extends_chain(k)) {
      code_.per_row.push_back({.guard = step.guard, .wide = true, .lane_bytes = lane_bytes_[k]});
      held_ = none;
    }
    std::vector<Link>& links = code_.per_row.back().links;
    Link link = best_link(step);
    const Id start = link.start.value;
    if (start != none && start != held_ && !code_.is_wide(start)) {
      links.push_back({kernels_.find_load(Source::number, program_[start].type), {}, {{{start}}}});
      held_ = start;
    }
    if (start == held_) link.start = {};
    links.push_back(link);
    held_ = size_of(program_[step.id].type) < lane_bytes_[k] ? start : step.id;
  }

  /// Whether the step is fma(b - a, t, a), and the last link that difference, which nothing else needs.
  bool completes_interpolation(const Step& step) const {
    const auto [difference, t, a] = step.args;
    const auto uses_it = [&](const ir::Instruction& user) { return std::ranges::count(user.args, step.args[0]) != 0; };
    return program_[step.id].op == Op::fma && program_[step.id].type == ir::Scalar::f32 && t != difference &&
           code_.per_row.back().links.back().result.value == difference && program_[difference].op == Op::subtract &&
           program_[difference].args[1] == a && code_.is_wide(a) && code_.is_wide(program_[difference].args[0]) &&
           std::ranges::count_if(program_.code, uses_it) == 1 && std::ranges::count(program_.outputs, difference) == 0;
  }

  /// Has the last link do both.
  void interpolate(const Step& step) {
    const auto [difference, t, a] = step.args;
    const Id b = program_[difference].args[0];
    Link& link = code_.per_row.back().links.back();
    const bool holds_a = link.operands[0].value == row_of(b);
    link.kernel = kernels_.find_interpolation(holds_a, source_of(holds_a ? b : a), source_of(t));
    link.operands[1] = {t};
    link.result = {held_ = step.id};
  }

  /// Whether one step is the min and the other the max of the same two rows, as in a sorting network.
  bool are_opposites(int first, int second) const {
    const ir::Instruction& a = program_[steps_[first].id];
    const ir::Instruction& b = program_[steps_[second].id];
    return std::min(a.op, b.op) == Op::min && std::max(a.op, b.op) == Op::max && a.args == b.args &&
           extends_chain(second) && program_[a.args[0]].facts.whole && program_[a.args[1]].facts.whole &&
           code_.is_wide(a.args[0]) && code_.is_wide(a.args[1]);
  }

  /// Has the last link, which is one of these, compute both.
  void pair_up(Id kept, Id other) {
    Link& link = code_.per_row.back().links.back();
    link.kernel = kernels_.find_ordering(program_[kept].op, program_[kept].type);
    link.result = {kept};
    link.other_result = {other};
    held_ = kept;
  }

  /// The row that a window's input or a loop's tap lies in, and from which lane on. An input's row counts as negative.
  std::pair<int, int> origin_of(Id value) const {
    if (program_[value].op == Op::input) return {-1 - program_[value].imm[0], program_[value].imm[1]};
    for (const Fetch& fetch : code_.fetches) {
      const auto tap = std::ranges::find(fetch.taps, value, &Fetch::Tap::id);
      if (tap != fetch.taps.end()) return {tap->row, tap->lanes_on};
    }
    return {value, 0};
  }

  /// Whether `link` is the weighted term that continues the taps from `first`.
  bool is_next_tap(const Link& link, const Link& first) const {
    const Id origin = first.kernel == kernels_.weighted_term ? first.operands[0].value : first.start.value;
    if (link.kernel != kernels_.weighted_term || origin == none || &link - &first >= max_taps) return false;
    const auto [row, lane] = origin_of(link.operands[0].value);
    const auto [first_row, first_lane] = origin_of(origin);
    return row == first_row && lane - first_lane == &link - &first;
  }

  void join_runs(std::vector<Link>& links) const {
    constexpr int worthwhile_more = 2;
    for (auto first = links.begin(); first != links.end(); first += first->more_in_run + 1) {
      const Link::Kernel taps = kernels_.find_taps(first->kernel);
      const Link::Kernel run = taps != nullptr ? taps : kernels_.find_horner(first->kernel);
      if (run == nullptr) continue;
      const auto belongs = [&](const Link& link) {
        if (taps != nullptr) return is_next_tap(link, *first);
        return link.kernel == first->kernel && link.operands[0].value == first->operands[0].value;
      };
      auto last = first;
      while (last->result.value == none && last[1].start.value == none && belongs(last[1])) ++last;
      if (last - first < worthwhile_more) continue;
      first->kernel = run;
      first->more_in_run = static_cast<int>(last - first);
    }
  }

  /// A link that leaves the registers as they are passes its load to the next link, or its store to the one before.
  void drop_identities(Step& step) const {
    const Link::Kernel identity = kernels_.find_identity(step.lane_bytes == 8 ? ir::Scalar::i64 : ir::Scalar::i32);
    std::vector<Link> kept;
    for (auto link = step.links.begin(); link != step.links.end(); ++link) {
      if (link->kernel == identity && link->result.value == none) {
        if (link[1].start.value == none) link[1].start = link->start;
      } else if (link->kernel == identity && link->start.value == none && kept.back().result.value == none) {
        kept.back().result = link->result;
      } else {
        kept.push_back(*link);
      }
    }
    step.links = std::move(kept);
  }

  /// A result that nothing reads from its row is not stored, and one that only its own chain reads is local.
  void drop_needless_stores() {
    constexpr int nobody = -1;
    constexpr int several = -2;
    std::vector<int> reader(program_.code.size(), nobody);
    const auto read = [&](Id value, int step) {
      if (value != none) reader[value] = reader[value] == nobody || reader[value] == step ? step : several;
    };
    for (const Id output : program_.outputs) read(output, several);
    for (const Delay& delay : code_.delays) read(delay.source, several);
    for (int k = 0; k < std::ssize(code_.per_row); ++k) {
      const Step& step = code_.per_row[k];
      for (const Id arg : {step.args[0], step.args[1], step.args[2], step.guard}) read(arg, several);
      for (const Link& link : step.links) {
        for (const Place& place : {link.start, link.operands[0], link.operands[1]}) read(place.value, k);
      }
    }
    for (int k = 0; k < std::ssize(code_.per_row); ++k) {
      for (Link& link : code_.per_row[k].links) {
        Id& result = link.result.value;
        if (result != none && reader[result] == nobody) result = none;
        for (const Id stored : {result, link.other_result.value}) {
          if (stored != none && reader[stored] == k) code_.local[stored] = true;
        }
        for (Place* place : {&link.start, &link.operands[0], &link.operands[1], &link.result, &link.other_result}) {
          if (place->value != none && code_.local[place->value]) place->lane_mask = 0;
        }
      }
    }
  }

  Code& code_;
  const ir::Program& program_;
  const LinkKernels& kernels_;
  std::vector<Step> steps_;
  std::vector<bool> widened_;
  std::vector<int> lane_bytes_;
  /// The value in the registers at the end of the last chain.
  Id held_ = none;
};

}  // namespace

void make_chains(Code& code) {
  if (code.link_kernels != nullptr) Chainer(code, *code.link_kernels).join();
}

}  // namespace onepass::cpu
