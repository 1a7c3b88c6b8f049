#include "plan/call.hpp"

namespace onepass::plan {

Call::Call(const Kernel& kernel, const device::Bindings& bindings)
    : numbers(bindings.params), options(kernel.opaque.options) {
  const auto tensor = [&](int buffer) -> Tensor {
    if (buffer == Opaque::unused) return {};
    const device::View& view = bindings.buffers[buffer];
    return {
        view.data, view.strides, {kernel.buffers[buffer].format, view.size.width, view.size.height, view.items}, true};
  };
  for (const int buffer : kernel.opaque.inputs) inputs.push_back(tensor(buffer));
  for (const int buffer : kernel.opaque.outputs) outputs.push_back(tensor(buffer));
}

}  // namespace onepass::plan
