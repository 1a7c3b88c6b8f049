// Names a kernel's launch after its steps in NVIDIA's profilers. With none attached it costs a few nanoseconds.
#pragma once

#include <string>

namespace onepass::runtime {

class TraceRange {
 public:
  explicit TraceRange(const std::string& name);
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
  ~TraceRange();
};

}  // namespace onepass::runtime
