#include "runtime/job.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/shape.hpp"
#include "graph/scope.hpp"
#include "runtime/overlap.hpp"

namespace onepass::runtime {
using device::Access;

namespace {
void check_stand_in(const Array& array, const Shape& expected, std::string_view role, const Stream& stream) {
  device::check_device(array, *stream.queue());
  if (!interchangeable(array.shape(), expected)) {
    fail("expected the {} to be {}, got {}", role, to_string(expected), to_string(array.shape()));
  }
}
}  // namespace

Job::Job(const Stream& stream, std::span<const AnyExpr> exprs, std::span<const Array> destinations, bool fuse)
    : graph_(exprs), device_(stream.device()) {
  std::vector<Array> arrays(graph_.size());
  for (int node = 0; node < graph_.size(); ++node) {
    if (graph_[node].array) device::check_device(arrays[node] = graph_[node].array, *stream.queue());
    if (graph_[node].table) arrays[node] = graph_[node].table->on(stream);
  }
  check_destinations(stream, destinations);
  loaded_ = find_plan(graph_, fuse, *stream.queue());
  results_.assign(destinations.begin(), destinations.end());
  if (destinations.empty()) {
    for (const int node : graph_.results())
      results_.push_back(device::allocate_array(graph_[node].shape, stream.queue()));
  }
  allocate_temporaries(stream, arrays);
  bound_ = bind(stream, std::move(arrays), results_);
}

void Job::check_destinations(const Stream& stream, std::span<const Array> destinations) const {
  if (!destinations.empty() && destinations.size() != graph_.results().size()) {
    fail("expected {} destinations, got {}", graph_.results().size(), destinations.size());
  }
  for (std::size_t k = 0; k < destinations.size(); ++k) {
    check_stand_in(destinations[k], graph_[graph_.results()[k]].shape, "destination", stream);
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (overlap(destinations[earlier], destinations[k])) fail("destinations {} and {} overlap", earlier + 1, k + 1);
    }
  }
}

void Job::allocate_temporaries(const Stream& stream, std::vector<Array>& arrays) const {
  const plan::Plan& plan = *loaded_->plan;
  std::vector<i64> bytes(plan.slots);
  for (const auto [node, slot] : plan.temporaries) bytes[slot] = std::max(bytes[slot], graph_[node].shape.bytes());
  std::vector<std::shared_ptr<device::Buffer>> slots(plan.slots);
  for (const auto [node, slot] : plan.temporaries) {
    if (!slots[slot]) slots[slot] = std::make_shared<device::Buffer>(stream.queue(), bytes[slot]);
    arrays[node] = {graph_[node].shape, Strides::dense(graph_[node].shape), slots[slot]->data(), slots[slot]};
  }
}

Job::Bound Job::bind(const Stream& stream, std::vector<Array> arrays, std::span<const Array> destinations) const {
  Bound bound{std::move(arrays), {}, bound_.scratch, {}};
  for (std::size_t k = 0; k < destinations.size(); ++k) {
    const int node = graph_.results()[k];
    bound.arrays[node] = destinations[k];
    if (!clobbers_input(*loaded_->plan, graph_, bound.arrays, node)) continue;
    bound.arrays[node] = device::allocate_array(graph_[node].shape, stream.queue());
    const AnyExpr staged(bound.arrays[node]);
    bound.copies.push_back(std::make_unique<Job>(stream, std::span(&staged, 1), destinations.subspan(k, 1), true));
  }
  i64 scratch_bytes = 0;
  for (std::size_t k = 0; k < loaded_->executables.size(); ++k) {
    const auto& task = bound.tasks.emplace_back(bind_kernel(k, bound.arrays));
    if (task) scratch_bytes = std::max(scratch_bytes, task->scratch_bytes());
  }
  if (scratch_bytes > (bound.scratch ? bound.scratch->bytes() : 0)) {
    bound.scratch = std::make_shared<device::Buffer>(stream.queue(), scratch_bytes);
  }
  return bound;
}

std::unique_ptr<device::Task> Job::bind_kernel(std::size_t index, const std::vector<Array>& arrays) const {
  const plan::Kernel& kernel = loaded_->plan->kernels[index];
  const Shape& domain = graph_[kernel.domain].shape;
  // The sum or histogram of no pixels is still a result.
  const bool counts = !kernel.accumulators.empty() || kernel.histogram;
  if (domain.items == 0 || (domain.elements() == 0 && !counts)) return nullptr;
  device::Bindings bindings{domain.size(), domain.items, {}, {}};
  bindings.buffers.reserve(kernel.buffers.size());
  for (const plan::Buffer& buffer : kernel.buffers) {
    const Array& array = arrays[buffer.node];
    bindings.buffers.push_back({static_cast<std::byte*>(array.data()), array.strides(), array.shape().size()});
  }
  bindings.params.reserve(kernel.params.size());
  for (const plan::Param& param : kernel.params) bindings.params.push_back(number_at(graph_[param.node], param.slot));
  return loaded_->executables[index]->bind(std::move(bindings));
}

void Job::enqueue(const Stream& stream, std::span<const Array> inputs, std::span<const Array> destinations) const {
  if (stream.device() != device_) {
    fail("the pipeline was prepared for {}, but the stream is on {}", to_string(device_), to_string(stream.device()));
  }
  if (inputs.empty() && destinations.empty()) return submit(stream, bound_);
  check_destinations(stream, destinations);
  std::vector<Array> arrays = bound_.arrays;
  std::size_t replaced = 0;
  for (int node = 0; node < graph_.size() && replaced < inputs.size(); ++node) {
    if (graph_[node].array) check_stand_in(arrays[node] = inputs[replaced++], graph_[node].shape, "input", stream);
  }
  if (replaced < inputs.size()) fail("the pipeline reads {} arrays, got {}", replaced, inputs.size());
  submit(stream, bind(stream, std::move(arrays), destinations.empty() ? results_ : destinations));
}

void Job::submit(const Stream& stream, const Bound& bound) const {
  const std::shared_ptr<device::Queue>& queue = stream.queue();
  const auto each_buffer = [&](auto action) {
    for (int node = 0; node < graph_.size(); ++node) {
      const Access access = graph_[node].kind == graph::Kind::source ? Access::read : Access::write;
      if (bound.arrays[node]) (bound.arrays[node].buffer().*action)(queue, access);
    }
    if (bound.scratch) (*bound.scratch.*action)(queue, Access::write);
  };
  const std::lock_guard lock(mutex_);
  each_buffer(&device::Buffer::order);
  try {
    for (const auto& task : bound.tasks) {
      if (task) task->enqueue(*queue, bound.scratch ? bound.scratch->data() : nullptr);
    }
  } catch (...) {
    each_buffer(&device::Buffer::record);  // the kernels before the failed one still use the memory
    throw;
  }
  each_buffer(&device::Buffer::record);
  for (const auto& copy : bound.copies) copy->enqueue(stream);
}

}  // namespace onepass::runtime
