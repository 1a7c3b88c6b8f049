// What the code behind an opaque node gets, on either device.
#pragma once

#include "base/registry.hpp"
#include "plan/plan.hpp"

namespace onepass::plan {

struct Tensor {
  std::byte* data = nullptr;
  Strides strides;
  Shape shape;
  /// False for an output that nothing uses.
  bool present = false;

  explicit operator bool() const { return present; }
  template <class T>
  T* row(i64 y, i64 item = 0, int plane = 0) const {
    return reinterpret_cast<T*>(data + (shape.batched ? item * strides.item : 0) + plane * strides.plane +
                                y * strides.row);
  }
};

/// Inputs and outputs never overlap, unless the node allows it, and the outputs start undefined.
struct Call {
  Call(const Kernel& kernel, const device::Bindings& bindings);

  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<Number> numbers;
  graph::Options options;
};

}  // namespace onepass::plan
