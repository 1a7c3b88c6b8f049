// Turns counts into positions in a list.
#pragma once

#ifndef __CUDACC_RTC__
#include "algorithms/passes.hpp"
#endif

namespace onepass::algorithms {

struct SumCounts {
  static constexpr int phases = 3;
  static constexpr int per_member = 8;
  static constexpr int squad = 16;
  struct Shared {
    int members[team_size];
    int squads[team_size / squad];
  };

  Plane<int> counts;
  /// An entry per team. A pass that does not `spread`, or has only one team, writes their totals. Any other reads the
  /// sum before each.
  Plane<int> sums;
  bool spread;
  /// Sums stop here, so that a count which is too large for any capacity still shows as one.
  u32 limit;

  int add_counts(u32 a, u32 b) const { return static_cast<int>(a + lesser(b, limit - a)); }

  void operator()(int phase, int member, int team, int item, Shared& shared) const {
    const int first = (team * team_size + member) * per_member;
    const auto count = [&](int k) { return k < counts.width - first ? counts(first + k, item) : 0; };
    int sum = 0;
    if (phase == 0) {
      UNROLLED(k, per_member) sum = add_counts(sum, count(k));
      shared.members[member] = sum;
    } else if (phase == 1 && member < team_size / squad) {
      UNROLLED(k, squad) sum = add_counts(sum, shared.members[member * squad + k]);
      shared.squads[member] = sum;
    } else if (phase == 2) {
      const bool totals = !spread || sums.width == 1;
      sum = totals ? 0 : sums(team, item);
      for (int k = 0; k < member / squad; ++k) sum = add_counts(sum, shared.squads[k]);
      for (int k = member / squad * squad; k < member; ++k) sum = add_counts(sum, shared.members[k]);
      if (totals && member == team_size - 1) sums(team, item) = add_counts(sum, shared.members[member]);
      if (!spread) return;
      int own[per_member];
      UNROLLED(k, per_member) own[k] = count(k);
      UNROLLED(k, per_member) {
        if (k < counts.width - first) counts(first + k, item) = sum;
        sum = add_counts(sum, own[k]);
      }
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
