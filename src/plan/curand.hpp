// A cuRAND generator, which gives the same bits on a GPU and on the host. cuRAND is loaded on first use.
#pragma once

#include "graph/random_bits.hpp"
#include "plan/call.hpp"

namespace onepass::plan {

class Generator {
 public:
  /// Unless `on_host`, it belongs to the current GPU.
  Generator(graph::CurandEngine engine, bool on_host);
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  ~Generator();

  /// Throws unless cuRAND is installed.
  static void require_library();

  void set_stream(void* stream);
  /// Starts again from the call's seed and offset, and fills its output.
  void generate(const Call& call);

 private:
  graph::CurandEngine engine_;
  void* handle_ = nullptr;
};

}  // namespace onepass::plan
