// A plan: the kernels that compute a graph, as plain data with no sizes in it.
#pragma once

#include <optional>

#include "device/queue.hpp"
#include "graph/graph.hpp"
#include "ir/split_reductions.hpp"

namespace onepass::plan {

/// The loops around a kernel's stages. Each stage's outputs are the next one's inputs.
enum class Skeleton : std::uint8_t {
  /// One stage.
  map,
  /// The bordered input, then a stage per window. Between windows the border is `replicate`.
  window,
  /// The bordered input, then what follows the weighted sums.
  resample,
  /// The first state, the body, then what follows the last state.
  loop,
  /// No stages: the back end runs its own code.
  opaque,
};

struct Buffer {
  int node;
  Format format;
  bool written = false;
  /// For a node that is stored in blocks, each row of a block is a buffer of its own, with a pixel per block.
  int block_row = 0;
};

struct Param {
  int node;
  int slot;
  ir::Scalar type;
  bool operator==(const Param&) const = default;
};

struct Stage {
  ir::Program program;
  graph::Reach reach = {};
};

/// A buffer, and where its channels start among a program's outputs.
struct Store {
  int buffer;
  int first_output;
};

struct Histogram {
  int buffer;
  int first_output;
  int channels;
};

/// The buffers that hold one axis of a resample.
struct Axis {
  int starts = 0;
  int weights = 0;
};

/// The buffers of an opaque kernel, whose params are the node's numbers.
struct Opaque {
  static constexpr int unused = -1;
  std::string_view algorithm;
  graph::Options options;
  bool any_strides = false;
  std::vector<int> inputs;
  std::vector<int> outputs;
};

struct Kernel {
  Skeleton skeleton = Skeleton::map;
  /// The node whose size the loops cover.
  int domain = 0;
  /// Their names, for people.
  std::string steps;
  std::vector<Buffer> buffers;
  std::vector<Param> params;
  std::vector<Stage> stages;
  /// The entries of the tables that the last stage looks up.
  ir::Program tables;
  /// Whether no stage cares where a row ends.
  bool ignores_rows = false;

  Axis columns;
  Axis rows;
  /// The param that holds the width of a resample's input.
  int source_width = 0;
  /// The params that hold a loop's inner and outer counts.
  std::array<int, 2> repeats{};
  Opaque opaque;

  // What becomes of the last stage's outputs. An accumulator's term is an index among them.
  std::vector<Store> stores;
  std::vector<ir::Accumulator> accumulators;
  std::optional<Histogram> histogram;
  /// Runs once per item, on the accumulators.
  ir::Program finish;
  std::vector<Store> finish_stores;

  /// Whether it ends in totals or a histogram.
  bool counts() const { return !accumulators.empty() || histogram; }
  /// Rounding makes such a sum depend on its order, which must then not depend on what else is in the kernel.
  bool sums_floats() const;
  /// Whether each thread touches `buffer` only at the pixel that it computes, so that it may be overwritten in place.
  bool reads_only_in_place(int buffer) const;
};

/// Swaps rows and columns if the kernel does not care, and its arrays all lie column by column.
void walk_along_memory(const Kernel& kernel, device::Bindings& bindings);

/// Whether a back end should walk each item's pixels as one long row.
bool walks_one_row(const Kernel& kernel, const device::Bindings& bindings);

/// An array that only the plan sees. Those that are never live together share a slot.
struct Temporary {
  int node;
  int slot;
};

struct Plan {
  std::vector<Kernel> kernels;
  std::vector<Temporary> temporaries;
  int slots = 0;
};

Plan make_plan(const graph::Graph& graph, bool fuse);

std::string describe(const Plan& plan, const graph::Graph& graph);

}  // namespace onepass::plan
