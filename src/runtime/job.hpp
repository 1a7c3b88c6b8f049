// A graph, its plan and its memory: everything needed to queue the work.
#pragma once

#include <onepass/any_run.hpp>

#include "base/fork.hpp"
#include "device/usage.hpp"
#include "runtime/plan_cache.hpp"

namespace onepass::runtime {

Array allocate_bytes(const Stream& stream, i64 bytes);

class Job {
 public:
  /// Checks, compiles and allocates, so that nothing is written unless everything can run. A JobList binds the
  /// kernels of those that are `listed`.
  Job(const Stream& stream, std::span<const AnyExpr> exprs, std::span<const Array> destinations, RunOptions options,
      bool listed = false);
  /// The same job, working in the caller's bytes.
  Job(const Stream& stream, const Job& other, const Array& scratch);

  const std::vector<Array>& results() const& { return results_; }
  std::vector<Array> results() && { return std::move(results_); }
  i64 scratch_bytes() const;
  /// `inputs` and `destinations` stand in for the first of the job's own.
  void enqueue(const Stream& stream, std::span<const Array> inputs = {},
               std::span<const Array> destinations = {}) const;

 private:
  friend class JobList;

  struct Bound {
    /// An entry per node; empty for those that never reach memory.
    std::vector<Array> arrays;
    /// Null for a kernel with nothing to do.
    std::vector<std::unique_ptr<device::Task>> tasks;
    /// What the kernels need for themselves, one after another.
    i64 workspace_bytes = 0;
    Array workspace;
    /// Copies to the destinations that cannot be written directly.
    std::vector<std::unique_ptr<Job>> copies;
  };

  void find_slots();
  i64 temporary_bytes() const { return slot_offsets_.empty() ? 0 : slot_offsets_.back(); }
  bool suits(const Array& array, int node) const;
  Bound place_results(const Stream& stream, std::vector<Array> arrays, std::span<const Array> destinations) const;
  void add_uses(const Bound& bound, std::vector<device::Use>& uses) const;
  void place_temporaries(const Array& bytes, std::vector<Array>& arrays) const;
  void check_destinations(const Stream& stream, std::span<const Array> destinations) const;
  Bound bind(const Stream& stream, std::vector<Array> arrays, std::span<const Array> destinations,
             const Array& workspace) const;
  /// Empty for a kernel with nothing to do.
  std::optional<device::Bindings> bindings_of(std::size_t index, const std::vector<Array>& arrays) const;
  void submit(const Stream& stream, const Bound& bound) const;

  graph::Graph graph_;
  Device device_;
  bool lacks_scratch_ = false;
  std::shared_ptr<const LoadedPlan> loaded_;
  /// Where each slot of temporaries starts, and where the last ends.
  std::vector<i64> slot_offsets_;
  std::vector<Array> results_;
  Bound bound_;
  /// Calls share the scratch, so one call's kernels must not be queued among another's.
  mutable Mutex mutex_;
};

}  // namespace onepass::runtime
