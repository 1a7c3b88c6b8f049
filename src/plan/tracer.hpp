// Runs formulas to record one stage. Fusion is this: where a formula reads a node that is not stored, that node's
// formula runs in its place, at the position asked for.
#pragma once

#include <functional>
#include <map>

#include "graph/scope.hpp"
#include "plan/plan.hpp"

namespace onepass::plan {

class Tracer {
 public:
  struct Read {
    int node;
    /// At the reader's own position, in a node of the reader's size.
    bool direct;
    bool uniform;
  };

  /// Adds the buffers and params that it needs to `kernel`.
  Tracer(const graph::Graph& graph, Kernel& kernel, std::function<bool(int)> inlined)
      : graph_(graph), kernel_(kernel), inlined_(std::move(inlined)) {}

  /// What is known of that stage's outputs then holds for a window's taps.
  void take_taps_from(const ir::Program& earlier);

  /// The skeleton's position.
  graph::Position here();
  /// For skeletons that also visit positions outside `node`.
  graph::Position here_clamped_to(int node);

  ir::Pixel trace(int node, graph::Formula formula, const graph::Position& at);
  ir::Pixel value(int node, graph::Position at, bool direct = true);
  ir::Program finish(const ir::Pixel& outputs) const;

  /// Each distinct read so far.
  const std::vector<Read>& reads() const { return reads_; }

 private:
  class NodeScope;
  ir::Value param(const Param& param, const ir::Facts& facts);
  ir::Pixel load(int node, const graph::Position& at);

  const graph::Graph& graph_;
  Kernel& kernel_;
  std::function<bool(int)> inlined_;
  ir::Builder builder_;
  std::map<std::array<int, 4>, ir::Pixel> known_;
  std::vector<Read> reads_;
  std::vector<ir::Facts> taps_;
};

// These add the entry if it is new.
int buffer_index(Kernel& kernel, const graph::Graph& graph, int node);
int param_index(Kernel& kernel, const Param& param);

}  // namespace onepass::plan
