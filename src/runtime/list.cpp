#include <onepass/list.hpp>

#include "device/buffer.hpp"
#include "runtime/job_list.hpp"

namespace onepass {

std::vector<Array> run_list(const Stream& stream, std::span<const AnyExpr> items, std::span<const Array> destinations) {
  const runtime::JobList jobs(stream, items, destinations);
  jobs.enqueue(stream);
  return jobs.results();
}

AnyPreparedList::AnyPreparedList(const Stream& stream, std::span<const AnyExpr> items,
                                 std::span<const Array> destinations)
    : jobs_(std::make_shared<const runtime::JobList>(stream, items, destinations)) {
  if (!destinations.empty()) return;
  for (const Array& result : jobs_->results()) device::zero_allocated(result, stream.queue());
}

void AnyPreparedList::operator()(const Stream& stream) const { jobs_->enqueue(stream); }

const std::vector<Array>& AnyPreparedList::results() const { return jobs_->results(); }

}  // namespace onepass
