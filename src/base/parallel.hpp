// oneTBB's parallel_for, safe in a forked child. Such a child lacks oneTBB's threads but may inherit their locks, so it
// runs its loops itself.
#pragma once

#include <tbb/parallel_for.h>

#include <onepass/element.hpp>

#include "base/fork.hpp"

namespace onepass {

inline bool has_worker_threads() {
  static const int first_used_in = fork_generation();
  return first_used_in == fork_generation();
}

template <class Body>
void in_parallel(i64 first, i64 end, i64 step, const Body& body) {
  if (has_worker_threads()) return tbb::parallel_for(first, end, step, body);
  for (i64 index = first; index < end; index += step) body(index);
}

template <class Body>
void in_parallel(i64 first, i64 end, const Body& body) {
  in_parallel(first, end, 1, body);
}

template <class Range, class Body>
void in_parallel(const Range& range, const Body& body) {
  if (has_worker_threads()) return tbb::parallel_for(range, body);
  if (!range.empty()) body(range);
}

}  // namespace onepass
