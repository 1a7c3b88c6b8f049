#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "support.hpp"

namespace onepass::test {

/// Runs `body` in a forked process, which prints its own failures. An alarm ends one that hangs.
inline pid_t start_child(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(120);
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  std::fflush(nullptr);
  _exit(testing::Test::HasFailure() ? 1 : 0);
}

inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

inline void in_child(const std::function<void()>& body) { EXPECT_EQ(status_of(start_child(body)), 0); }

}  // namespace onepass::test
