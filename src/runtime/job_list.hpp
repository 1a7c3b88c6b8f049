// Jobs over images of differing sizes. Those that share a plan share their launches.
#pragma once

#include <deque>

#include "base/fork.hpp"
#include "runtime/job.hpp"

namespace onepass::runtime {

class JobList {
 public:
  /// `destinations` is empty, or has every item's, one after another.
  JobList(const Stream& stream, std::span<const AnyExpr> items, std::span<const Array> destinations);

  const std::vector<Array>& results() const { return results_; }
  void enqueue(const Stream& stream) const;

 private:
  struct Launch {
    const std::string* steps;
    std::unique_ptr<device::Task> task;
  };

  void make_jobs(const Stream& stream, std::span<const AnyExpr> items, std::span<const Array> destinations);
  /// Whether an item's destination overlaps another item's input. Throws if two destinations overlap.
  bool items_interfere() const;
  void bind(const std::vector<const Job*>& alike);

  Device device_;
  std::deque<Job> jobs_;
  std::vector<Array> results_;
  std::vector<Launch> launches_;
  Array workspace_;
  /// Copies to the destinations, if the items interfere.
  std::unique_ptr<JobList> copies_;
  mutable Mutex mutex_;
};

}  // namespace onepass::runtime
