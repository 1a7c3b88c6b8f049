#pragma once

#include <array>

/// What a mock library does, and what it has seen. It exports one, named `mock`.
struct MockNvidia {
  static constexpr int max_gpus = 2;

  int init_status = 0;
  int version = 12040;
  int architecture = 90;
  int gpus = 1;
  /// Counts down with each allocation, and those that find 0 fail.
  int allocations_until_failure = -1;
  int device_blocks = 0;
  int max_device_blocks = -1;
  int calls = 0;
  int compiled_for = 0;
  /// Calls that used one GPU's stream, event, kernel or memory with another's, or outside its context.
  int refusals = 0;
  std::array<int, max_gpus> launches{};
  std::array<int, max_gpus> waits_for_others{};
};
