// Searches for cliffs: sizes and formats in which a step is slow, and chains that fusion slows down.
#pragma once

#include "measure.hpp"

namespace onepass::bench {

struct Sweep {
  Setting setting;
  /// Rows to print in each table.
  std::size_t worst;
  bool json;
};

/// A sweep takes thousands of timings, so each is short. A CPU's vary more.
inline int sweep_runs(const Stream& stream) { return stream.device() == Device::cpu() ? 15 : 3; }

/// Their geometric mean, and how many are over the target.
std::string summary_of(const std::vector<double>& ratios, double target);

std::vector<std::string> variant_names();
/// Times the cases as they are, then in each variant: all, if none is named.
void sweep_cases(const std::vector<Case>& cases, const std::vector<std::string>& names, const Sweep& sweep);
/// Times the given chains on each input format, or else `count` random ones.
void sweep_chains(int count, unsigned seed, const std::vector<std::string>& given, const Sweep& sweep);

}  // namespace onepass::bench
