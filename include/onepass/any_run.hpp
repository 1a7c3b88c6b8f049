// Running expressions whose types are known only at run time. run.hpp puts the typed API on top.
#pragma once

#include <memory>
#include <onepass/expr.hpp>
#include <span>
#include <string>
#include <vector>

namespace onepass {

namespace runtime {
class Job;
}

struct RunOptions {
  /// Off, each step is stored before the next reads it. The results are the same bits.
  bool fuse = true;
  /// Off, `prepare` allocates no scratch, and the caller supplies it through `with_scratch`.
  bool own_scratch = true;
};

/// Queues the work and returns at once: an array per expression, or per part of a statistic.
std::vector<Array> run(const Stream& stream, std::span<const AnyExpr> exprs, RunOptions options = {});
/// Destinations may overlap the inputs, but not each other.
void run_into(const Stream& stream, std::span<const Array> destinations, std::span<const AnyExpr> exprs,
              RunOptions options = {});

struct Explanation {
  int kernels = 0;
  /// A line per kernel, with its steps and what it reads and writes.
  std::string text;
};

Explanation explain(std::span<const AnyExpr> exprs, RunOptions options = {});

/// Planned, compiled and given its memory once. A call neither allocates on the device nor waits.
class AnyPrepared {
 public:
  /// With no destinations, it makes its own.
  AnyPrepared(const Stream& stream, std::span<const AnyExpr> exprs, std::span<const Array> destinations = {},
              RunOptions options = {});

  /// `inputs` stand in for the first arrays that the expressions read, and `destinations` for the results.
  /// Each has the shape of the array that it replaces.
  void operator()(const Stream& stream, std::span<const Array> inputs = {},
                  std::span<const Array> destinations = {}) const;
  const std::vector<Array>& results() const;

  /// For the arrays between kernels and for reductions, at any alignment.
  i64 scratch_bytes() const;
  /// The same pipeline, working in the caller's vector of u8.
  AnyPrepared with_scratch(const Stream& stream, const Array& scratch) const;

 private:
  std::shared_ptr<const runtime::Job> job_;
};

}  // namespace onepass
