#include <onepass/any_run.hpp>

#include "base/fail.hpp"
#include "device/buffer.hpp"
#include "runtime/job.hpp"

namespace onepass {

std::vector<Array> run(const Stream& stream, std::span<const AnyExpr> exprs, RunOptions options) {
  runtime::Job job(stream, exprs, {}, options);
  job.enqueue(stream);
  return std::move(job).results();
}

void run_into(const Stream& stream, std::span<const Array> destinations, std::span<const AnyExpr> exprs,
              RunOptions options) {
  if (destinations.empty() && !exprs.empty()) fail("run_into: expected a destination for each result, got none");
  runtime::Job(stream, exprs, destinations, options).enqueue(stream);
}

Explanation explain(std::span<const AnyExpr> exprs, RunOptions options) {
  const graph::Graph graph(exprs);
  const plan::Plan plan = plan::make_plan(graph, options.fuse);
  return {static_cast<int>(plan.kernels.size()), describe(plan, graph)};
}

AnyPrepared::AnyPrepared(const Stream& stream, std::span<const AnyExpr> exprs, std::span<const Array> destinations,
                         RunOptions options)
    : job_(std::make_shared<const runtime::Job>(stream, exprs, destinations, options)) {
  if (!destinations.empty()) return;
  // The results can be read before the first call, and must not show what the memory last held.
  for (const Array& result : job_->results()) device::zero_allocated(result, stream.queue());
}

void AnyPrepared::operator()(const Stream& stream, std::span<const Array> inputs,
                             std::span<const Array> destinations) const {
  job_->enqueue(stream, inputs, destinations);
}

i64 AnyPrepared::scratch_bytes() const { return job_->scratch_bytes(); }

AnyPrepared AnyPrepared::with_scratch(const Stream& stream, const Array& scratch) const {
  AnyPrepared copy = *this;
  copy.job_ = std::make_shared<const runtime::Job>(stream, *job_, scratch);
  return copy;
}

const std::vector<Array>& AnyPrepared::results() const { return job_->results(); }

}  // namespace onepass
