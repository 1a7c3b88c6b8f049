// oneTBB's parallel_for, safe in a forked child. Such a child lacks oneTBB's threads but may inherit their locks, so it
// runs its loops itself.
#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <onepass/element.hpp>

#include "base/fork.hpp"

namespace onepass {

inline bool has_worker_threads() {
  static const int first_used_in = fork_generation();
  return first_used_in == fork_generation();
}

/// The caller may be in a task of the user's, whose siblings, cancellation and rounding mode must not reach the loop.
template <class... Arguments>
void isolated_parallel_for(const Arguments&... arguments) {
  tbb::task_group_context context(tbb::task_group_context::isolated, tbb::task_group_context::fp_settings);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(arguments..., context); });
}

template <class Body>
void in_parallel(i64 first, i64 end, i64 step, const Body& body) {
  if (end - first > step && has_worker_threads()) return isolated_parallel_for(first, end, step, body);
  for (i64 index = first; index < end; index += step) body(index);
}

template <class Body>
void in_parallel(i64 first, i64 end, const Body& body) {
  in_parallel(first, end, 1, body);
}

template <class Range, class Body>
void in_parallel(const Range& range, const Body& body) {
  if (has_worker_threads()) return isolated_parallel_for(range, body);
  if (!range.empty()) body(range);
}

}  // namespace onepass
