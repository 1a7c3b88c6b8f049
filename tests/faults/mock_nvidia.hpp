#pragma once

/// What a mock library does, and what it has seen. It exports one, named `mock`.
struct MockNvidia {
  int init_status = 0;
  int version = 12040;
  int architecture = 90;
  /// Counts down with each allocation, and the one that finds 0 fails.
  int allocations_until_failure = -1;
  int device_blocks = 0;
  int calls = 0;
  int compiled_for = 0;
};
