// One gradient for a pixel of any number of channels.
#pragma once

#include <onepass/steps/filter.hpp>

#include "ops/draft.hpp"

namespace onepass::ops {

struct Slope {
  Value dx;
  Value dy;
  /// The L1 norm, or the square of the L2 norm.
  Value strength;
};

/// That of the strongest channel, or of the first on a tie. `gradient(channel)` gives dx and dy.
template <class Gradient>
Slope steepest_of(Scope& scope, Norm norm, const Gradient& gradient) {
  Slope best;
  for (int c = 0; c < scope.format(0).channels; ++c) {
    const auto [dx, dy] = gradient(c);
    const Slope own{dx, dy, norm == Norm::l1 ? abs(dx) + abs(dy) : fma(dx, dx, dy * dy)};
    const auto choose = [&](Value Slope::*part) { return select(own.strength > best.strength, own.*part, best.*part); };
    best = c == 0 ? own : Slope{choose(&Slope::dx), choose(&Slope::dy), choose(&Slope::strength)};
  }
  return best;
}

}  // namespace onepass::ops
