// A graph, its plan and its memory: everything needed to queue the work.
#pragma once

#include <mutex>
#include <onepass/any_run.hpp>

#include "device/usage.hpp"
#include "runtime/plan_cache.hpp"

namespace onepass::runtime {

class Job {
 public:
  /// Checks, compiles and allocates, so that nothing is written unless everything can run.
  Job(const Stream& stream, std::span<const AnyExpr> exprs, std::span<const Array> destinations, RunOptions options);
  /// The same job, working in the caller's bytes.
  Job(const Stream& stream, const Job& other, const Array& scratch);

  const std::vector<Array>& results() const { return results_; }
  i64 scratch_bytes() const;
  /// `inputs` and `destinations` stand in for the first of the job's own.
  void enqueue(const Stream& stream, std::span<const Array> inputs = {},
               std::span<const Array> destinations = {}) const;

 private:
  struct Bound {
    /// An entry per node; empty for those that never reach memory.
    std::vector<Array> arrays;
    /// Null for a kernel with nothing to do.
    std::vector<std::unique_ptr<device::Task>> tasks;
    /// What the kernels need for themselves, one after another.
    i64 workspace_bytes = 0;
    Array workspace;
    /// Copies to the destinations that overlap an input.
    std::vector<std::unique_ptr<Job>> copies;
  };

  /// Where each slot of temporaries starts, and where the last ends.
  std::vector<i64> slot_offsets() const;
  void place_temporaries(const Array& bytes, std::vector<Array>& arrays) const;
  void check_destinations(const Stream& stream, std::span<const Array> destinations) const;
  Bound bind(const Stream& stream, std::vector<Array> arrays, std::span<const Array> destinations,
             const Array& workspace) const;
  std::unique_ptr<device::Task> bind_kernel(std::size_t index, const std::vector<Array>& arrays) const;
  void submit(const Stream& stream, const Bound& bound) const;

  graph::Graph graph_;
  Device device_;
  bool lacks_scratch_ = false;
  std::shared_ptr<const LoadedPlan> loaded_;
  std::vector<Array> results_;
  Bound bound_;
  /// Calls share the scratch, so one call's kernels must not be queued among another's.
  mutable std::mutex mutex_;
};

}  // namespace onepass::runtime
