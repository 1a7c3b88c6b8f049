#include "runtime/job_list.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "runtime/overlap.hpp"
#include "runtime/trace_range.hpp"

namespace onepass::runtime {

JobList::JobList(const Stream& stream, std::span<const AnyExpr> items, std::span<const Array> destinations)
    : device_(stream.device()) {
  make_jobs(stream, items, destinations);
  if (!destinations.empty() && items_interfere()) {
    make_jobs(stream, items, {});
    copies_ = std::make_unique<JobList>(stream, std::vector<AnyExpr>(results_.begin(), results_.end()), destinations);
    results_.assign(destinations.begin(), destinations.end());
  }
  std::map<const LoadedPlan*, std::vector<const Job*>> by_plan;
  for (const Job& job : jobs_) by_plan[job.loaded_.get()].push_back(&job);
  for (const auto& [plan, alike] : by_plan) bind(alike);
  i64 bytes = 0;
  for (const Launch& launch : launches_) bytes = std::max(bytes, launch.task->scratch_bytes());
  if (bytes != 0) workspace_ = allocate_bytes(stream, bytes);
}

void JobList::make_jobs(const Stream& stream, std::span<const AnyExpr> items, std::span<const Array> destinations) {
  const auto count_of = [](const AnyExpr& item) { return std::max<std::size_t>(item.parts().size(), 1); };
  std::size_t expected = 0;
  for (const AnyExpr& item : items) expected += count_of(item);
  if (!destinations.empty() && destinations.size() != expected) {
    fail("expected {} destinations, got {}", expected, destinations.size());
  }
  jobs_.clear();
  results_.clear();
  for (const AnyExpr& item : items) {
    const auto own = destinations.empty() ? destinations : destinations.subspan(results_.size(), count_of(item));
    try {
      jobs_.emplace_back(stream, std::span(&item, 1), own, RunOptions{}, true);
    } catch (const Error& error) {
      fail("item {}: {}", jobs_.size(), error.what());
    }
    std::ranges::copy(jobs_.back().results(), std::back_inserter(results_));
  }
}

bool JobList::items_interfere() const {
  struct Place {
    std::pair<i64, i64> extent;
    const Array* array;
    std::size_t item;
    bool written;
  };
  std::vector<Place> places;
  for (std::size_t item = 0; item < jobs_.size(); ++item) {
    const Job& job = jobs_[item];
    for (const Array& result : job.results()) places.push_back({extent_of(result), &result, item, true});
    for (int node = 0; node < job.graph_.size(); ++node) {
      if (const Array& input = job.graph_[node].array) places.push_back({extent_of(input), &input, item, false});
    }
  }
  std::ranges::sort(places, {}, &Place::extent);
  bool interfere = false;
  // The places that reach the current address: those that are read, and those that are written.
  std::array<std::vector<const Place*>, 2> open;
  for (const Place& place : places) {
    for (const bool written : {false, true}) {
      if (!written && !place.written) continue;
      std::vector<const Place*>& others = open[written ? 1 : 0];
      std::erase_if(others, [&](const Place* other) { return other->extent.second <= place.extent.first; });
      for (const Place* other : others) {
        if (other->item == place.item || !overlap(*other->array, *place.array)) continue;
        if (written && place.written) fail("the destinations of items {} and {} overlap", other->item, place.item);
        interfere = true;
      }
    }
    open[place.written ? 1 : 0].push_back(&place);
  }
  return interfere;
}

void JobList::bind(const std::vector<const Job*>& alike) {
  const LoadedPlan& loaded = *alike[0]->loaded_;
  for (std::size_t k = 0; k < loaded.executables.size(); ++k) {
    const std::string* steps = &loaded.plan->kernels[k].steps;
    std::vector<device::Bindings> runs;
    for (const Job* job : alike) {
      if (auto bindings = job->bindings_of(k, job->bound_.arrays)) runs.push_back(std::move(*bindings));
    }
    if (auto together = runs.size() > 1 ? loaded.executables[k]->bind_together(runs) : nullptr) {
      launches_.push_back({steps, std::move(together)});
      continue;
    }
    for (device::Bindings& run : runs) launches_.push_back({steps, loaded.executables[k]->bind(std::move(run))});
  }
}

void JobList::enqueue(const Stream& stream) const {
  if (stream.device() != device_) {
    fail("the list was prepared for {}, but the stream is on {}", to_string(device_), to_string(stream.device()));
  }
  std::vector<device::Use> uses;
  for (const Job& job : jobs_) job.add_uses(job.bound_, uses);
  if (workspace_) uses.push_back({workspace_, Access::write});
  const std::lock_guard lock(mutex_);
  {
    const device::Usage usage(stream.queue(), std::move(uses));
    for (const Launch& launch : launches_) {
      const TraceRange range(*launch.steps);
      launch.task->enqueue(*stream.queue(), workspace_.data());
    }
  }
  for (const Job& job : jobs_) {
    for (const auto& copy : job.bound_.copies) copy->enqueue(stream);
  }
  if (copies_) copies_->enqueue(stream);
}

}  // namespace onepass::runtime
