// Decides which nodes are stored and which are computed inside their readers.
#pragma once

#include "plan/recompute.hpp"

namespace onepass::plan {

/// The cost of a node together with all that is computed inside it.
struct Cost {
  /// Operations per pixel.
  i64 work = 0;
  /// Instructions to compile.
  i64 code = 0;
  i64 argument_bytes = 0;
};

/// Keeps compile times, the depth of tracing and a kernel's arguments (CUDA allows 4 KiB) in bounds.
inline constexpr Cost kernel_budget{0, 2000, 3600};

/// Where the pixels of a row come from: the same row, a shifted one, other columns of one row, a column, or anywhere.
enum class Loads : std::uint8_t { in_place, shifted, picked, transposed, scattered };

struct Fused {
  static constexpr int none = -1;

  /// How the node reads another.
  struct Use {
    int node;
    bool direct = true;
    /// Reads per pixel, and places in the code.
    i64 taps = 0;
    i64 sites = 0;
  };

  bool stored = false;
  /// Whether its readers must be in later kernels, even those that read only their own pixel.
  bool apart = false;
  /// The window, resample or loop whose skeleton must surround this node.
  int anchor = none;
  bool sums_floats = false;
  bool keeps_positions = false;
  /// For a map with all that is inside it: whether it does more than move and convert pixels along rows; whether it
  /// blends four or more; whether a table saves enough of its work to matter; and the least orderly of its loads.
  bool computes = false;
  bool interpolates = false;
  bool tabulates = false;
  Loads loads = Loads::in_place;
  Cost cost;
  /// For a window: how many are fused up to here, and the 32-bit words that they hold for each column.
  int windows = 0;
  int window_words = 0;
  std::vector<Use> uses;
};

std::vector<Fused> decide_fusion(const graph::Graph& graph, bool fuse, Recompute recompute);

}  // namespace onepass::plan
