// Turns counts into positions in a list.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

/// A running sum over a team's members, all of which must call it.
struct TeamSum {
  u32 warps[team_size / 32];

  template <class Add>
  u32 before(int member, u32 value, const Add& add) {
#ifdef __CUDACC_RTC__
    const int lane = member % 32;
    UNROLLED(step, 5) {
      const u32 earlier = __shfl_up_sync(all_lanes, value, 1 << step);
      if (lane >= 1 << step) value = add(earlier, value);
    }
    if (lane == 31) warps[member / 32] = value;
    const u32 in_warp = __shfl_up_sync(all_lanes, value, 1);
    await_earlier_members();
    u32 sum = lane == 0 ? 0 : in_warp;
    UNROLLED(warp, team_size / 32) sum = add(sum, warp < member / 32 ? warps[warp] : 0);
    return sum;
#else
    const u32 sum = member == 0 ? 0 : warps[0];
    warps[0] = add(sum, value);
    return sum;
#endif
  }
};

struct SumCounts {
  static constexpr int phases = 1;
  static constexpr int per_member = 8;
  using Shared = TeamSum;

  Plane<int> counts;
  /// An entry per team. A pass that does not `spread`, or has only one team, writes their totals. Any other reads the
  /// sum before each.
  Plane<int> sums;
  bool spread;
  /// Sums stop here, so that a count which is too large for any capacity still shows as one.
  u32 limit;

  void operator()(int /*phase*/, int member, int team, int item, Shared& shared) const {
    const auto add = [this](u32 a, u32 b) { return a + lesser(b, limit - a); };
    const int first = (team * team_size + member) * per_member;
    u32 own[per_member];
    u32 total = 0;
    UNROLLED(k, per_member) own[k] = k < counts.width - first ? counts(first + k, item) : 0;
    UNROLLED(k, per_member) total = add(total, own[k]);
    const bool totals = !spread || sums.width == 1;
    u32 sum = add(totals ? 0 : sums(team, item), shared.before(member, total, add));
    if (totals && member == team_size - 1) sums(team, item) = static_cast<int>(add(sum, total));
    if (!spread) return;
    UNROLLED(k, per_member) {
      if (k < counts.width - first) counts(first + k, item) = static_cast<int>(sum);
      sum = add(sum, own[k]);
    }
  }
};

#ifndef __CUDACC_RTC__
/// Replaces each count with the sum of those before it, and gives the total.
template <class Machine>
Plane<int> sum_before(Machine& machine, const Plane<int>& counts, u32 limit = greatest_int) {
  const auto sums = machine.template scratch<int>(groups_of(team_size * SumCounts::per_member, counts.width));
  Plane<int> total = sums;
  if (sums.width > 1) {
    machine.each_team(sums.width, SumCounts{counts, sums, false, limit});
    total = sum_before(machine, sums, limit);
  }
  machine.each_team(sums.width, SumCounts{counts, sums, true, limit});
  return total;
}
#endif

}  // namespace onepass::algorithms
