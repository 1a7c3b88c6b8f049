// What is timed, and the peers that do the same work.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "data.hpp"

namespace onepass::bench {

/// One frame of each batch, or all of them.
using Frame = std::optional<int>;

struct Workload {
  std::string name;
  /// Microseconds on an H100 at 3840x2160.
  double target;
  /// The fewest bytes that the timed unit must move.
  double bytes;
  std::function<std::vector<AnyExpr>(Frame)> exprs;
  /// The frames in one call, and in the unit that times are given for.
  int frames;
  int unit_frames = 1;
  /// Whether a batch gives the bits of its frames alone. The order of a float sum can differ.
  bool exact = true;
  /// Whether the steps refuse a batch.
  bool single = false;
};

std::vector<Workload> make_workloads(const Data& data);

/// By workload name; each call does one timed unit, given its index.
using Peer = std::map<std::string, std::function<void(int)>>;

Peer npp_peer(const Data& data);
Peer opencv_peer(const Data& data);

/// First use, host time, streaming and scratch memory.
void print_overheads(const Data& data);

}  // namespace onepass::bench
