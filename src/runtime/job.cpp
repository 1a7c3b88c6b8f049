#include "runtime/job.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/math.hpp"
#include "base/shape.hpp"
#include "device/buffer.hpp"
#include "graph/scope.hpp"
#include "plan/blocks.hpp"
#include "runtime/overlap.hpp"
#include "runtime/trace_range.hpp"

namespace onepass::runtime {
namespace {

constexpr i64 scratch_alignment = 256;

Shape bytes_shape(i64 bytes) { return {{.form = Form::vector}, bytes}; }

void check_stand_in(const Array& array, const Shape& expected, std::string_view role, const Stream& stream) {
  device::check_device(array, *stream.queue());
  if (!interchangeable(array.shape(), expected)) {
    fail("expected the {} to be {}, got {}", role, to_string(expected), to_string(array.shape()));
  }
}
}  // namespace

Array allocate_bytes(const Stream& stream, i64 bytes) {
  return device::allocate_array(bytes_shape(bytes), stream.queue());
}

Job::Job(const Stream& stream, std::span<const AnyExpr> exprs, std::span<const Array> destinations, RunOptions options,
         bool listed)
    : graph_(exprs), device_(stream.device()), lacks_scratch_(!options.own_scratch) {
  std::vector<Array> arrays(graph_.size());
  for (int node = 0; node < graph_.size(); ++node) {
    if (graph_[node].array) device::check_device(arrays[node] = graph_[node].array, *stream.queue());
    if (graph_[node].table) arrays[node] = graph_[node].table->on(stream);
  }
  check_destinations(stream, destinations);
  loaded_ = find_plan(graph_, options.fuse, *stream.queue());
  results_.assign(destinations.begin(), destinations.end());
  if (destinations.empty()) {
    for (const int node : graph_.results())
      results_.push_back(device::allocate_array(graph_[node].shape, stream.queue()));
  }
  find_slots();
  if (loaded_->plan->slots != 0)
    place_temporaries(lacks_scratch_ ? Array() : allocate_bytes(stream, temporary_bytes()), arrays);
  bound_ = listed ? place_results(stream, std::move(arrays), results_) : bind(stream, std::move(arrays), results_, {});
}

Job::Job(const Stream& stream, const Job& other, const Array& scratch)
    : graph_(other.graph_),
      device_(other.device_),
      loaded_(other.loaded_),
      slot_offsets_(other.slot_offsets_),
      results_(other.results_) {
  const i64 needed = other.scratch_bytes();
  const i64 given = scratch.shape().width;
  check_stand_in(scratch, bytes_shape(given), "scratch", stream);
  if (given < needed) fail("the pipeline needs {} bytes of scratch, got {}", needed, given);
  std::vector<Array> arrays = other.bound_.arrays;
  const i64 skew =
      needed == 0 ? 0 : static_cast<i64>(-reinterpret_cast<std::uintptr_t>(scratch.data()) % scratch_alignment);
  const i64 temporaries = temporary_bytes();
  for (int node = 0; node < graph_.size(); ++node) {
    if (graph_[node].array && overlap(arrays[node], scratch)) fail("the scratch overlaps an input");
  }
  for (const Array& result : results_) {
    if (overlap(result, scratch)) fail("the scratch overlaps a destination");
  }
  place_temporaries(scratch.view({skew, 0, temporaries, 1}), arrays);
  bound_ =
      bind(stream, std::move(arrays), results_, scratch.view({skew + temporaries, 0, given - skew - temporaries, 1}));
}

i64 Job::scratch_bytes() const {
  const i64 bytes = temporary_bytes() + bound_.workspace_bytes;
  return bytes == 0 ? 0 : bytes + scratch_alignment - 1;
}

void Job::check_destinations(const Stream& stream, std::span<const Array> destinations) const {
  if (!destinations.empty() && destinations.size() != graph_.results().size()) {
    fail("expected {} destinations, got {}", graph_.results().size(), destinations.size());
  }
  for (std::size_t k = 0; k < destinations.size(); ++k) {
    check_stand_in(destinations[k], graph_[graph_.results()[k]].shape, "destination", stream);
    if (repeats_elements(destinations[k])) fail("destination {} overlaps itself, as a broadcast view does", k + 1);
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (overlap(destinations[earlier], destinations[k])) fail("destinations {} and {} overlap", earlier + 1, k + 1);
    }
  }
}

void Job::find_slots() {
  if (loaded_->plan->slots == 0) return;
  std::vector<i64>& offsets = slot_offsets_;
  offsets.resize(loaded_->plan->slots + 1);
  for (const auto [node, slot] : loaded_->plan->temporaries) {
    offsets[slot + 1] = std::max(offsets[slot + 1], round_up(graph_[node].shape.bytes(), scratch_alignment));
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
}

// Without `bytes` they get no memory, but the kernels can still be compiled and sized.
void Job::place_temporaries(const Array& bytes, std::vector<Array>& arrays) const {
  for (const auto [node, slot] : loaded_->plan->temporaries) {
    const Shape& shape = graph_[node].shape;
    std::byte* data = bytes ? static_cast<std::byte*>(bytes.data()) + slot_offsets_[slot] : nullptr;
    arrays[node] = bytes.alias(shape, Strides::dense(shape), data);
  }
}

Job::Bound Job::place_results(const Stream& stream, std::vector<Array> arrays,
                              std::span<const Array> destinations) const {
  Bound bound{std::move(arrays), {}, 0, {}, {}};
  for (std::size_t k = 0; k < destinations.size(); ++k) {
    const int node = graph_.results()[k];
    bound.arrays[node] = destinations[k];
    if (suits(destinations[k], node) && !clobbers_input(*loaded_->plan, graph_, bound.arrays, node)) continue;
    bound.arrays[node] = device::allocate_array(graph_[node].shape, stream.queue());
    const AnyExpr staged(bound.arrays[node]);
    bound.copies.push_back(
        std::make_unique<Job>(stream, std::span(&staged, 1), destinations.subspan(k, 1), RunOptions{}));
  }
  return bound;
}

bool Job::suits(const Array& array, int node) const {
  return is_regular(array.shape(), array.strides()) || !needs_regular_array(*loaded_->plan, node);
}

Job::Bound Job::bind(const Stream& stream, std::vector<Array> arrays, std::span<const Array> destinations,
                     const Array& workspace) const {
  Bound bound = place_results(stream, std::move(arrays), destinations);
  bound.workspace = workspace;
  for (std::size_t k = 0; k < loaded_->executables.size(); ++k) {
    std::optional<device::Bindings> bindings = bindings_of(k, bound.arrays);
    const auto& task =
        bound.tasks.emplace_back(bindings ? loaded_->executables[k]->bind(std::move(*bindings)) : nullptr);
    if (task) bound.workspace_bytes = std::max(bound.workspace_bytes, task->scratch_bytes());
  }
  if (!lacks_scratch_ && bound.workspace_bytes > (workspace ? workspace.shape().width : 0)) {
    bound.workspace = allocate_bytes(stream, bound.workspace_bytes);
  }
  return bound;
}

std::optional<device::Bindings> Job::bindings_of(std::size_t index, const std::vector<Array>& arrays) const {
  const plan::Kernel& kernel = loaded_->plan->kernels[index];
  const Shape& domain = graph_[kernel.domain].shape;
  // The sum or histogram of no pixels is still a result.
  const auto gets_elements = [&](const plan::Buffer& buffer) {
    return buffer.written && graph_[buffer.node].shape.elements() != 0;
  };
  if (std::ranges::none_of(kernel.buffers, gets_elements)) return std::nullopt;
  device::Bindings bindings{domain.size(), domain.items, {}, {}};
  bindings.buffers.reserve(kernel.buffers.size());
  for (const plan::Buffer& buffer : kernel.buffers) {
    const Array& array = arrays[buffer.node];
    bindings.buffers.push_back(
        {static_cast<std::byte*>(array.data()), array.strides(), array.shape().size(), array.shape().items});
  }
  bindings.params.reserve(kernel.params.size());
  for (const plan::Param& param : kernel.params) bindings.params.push_back(number_at(graph_[param.node], param.slot));
  walk_blocks(kernel, graph_, bindings);
  const auto has_gap = [](const device::View& view) { return view.strides.gap != 0; };
  if (std::ranges::any_of(bindings.buffers, has_gap)) walk_along_memory(kernel, bindings);
  return bindings;
}

void Job::enqueue(const Stream& stream, std::span<const Array> inputs, std::span<const Array> destinations) const {
  if (stream.device() != device_) {
    fail("the pipeline was prepared for {}, but the stream is on {}", to_string(device_), to_string(stream.device()));
  }
  if (lacks_scratch_ && scratch_bytes() != 0) fail("the pipeline needs {} bytes of scratch, got none", scratch_bytes());
  if (inputs.empty() && destinations.empty()) return submit(stream, bound_);
  check_destinations(stream, destinations);
  std::vector<Array> arrays = bound_.arrays;
  std::size_t replaced = 0;
  for (int node = 0; node < graph_.size() && replaced < inputs.size(); ++node) {
    if (!graph_[node].array) continue;
    check_stand_in(arrays[node] = inputs[replaced++], graph_[node].shape, "input", stream);
    if (!suits(arrays[node], node))
      fail("input {} has gaps or negative strides, and the pipeline was prepared without", replaced);
  }
  if (replaced < inputs.size()) fail("the pipeline reads {} arrays, got {}", replaced, inputs.size());
  Bound bound = bind(stream, std::move(arrays), destinations.empty() ? results_ : destinations, bound_.workspace);
  // Stand-ins with other strides can need scratch where the job's own arrays need none.
  if (bound.workspace_bytes != 0 && !bound.workspace) bound.workspace = allocate_bytes(stream, bound.workspace_bytes);
  submit(stream, bound);
}

void Job::add_uses(const Bound& bound, std::vector<device::Use>& uses) const {
  for (int node = 0; node < graph_.size(); ++node) {
    if (bound.arrays[node])
      uses.push_back({bound.arrays[node], graph_[node].kind == graph::Kind::source ? Access::read : Access::write});
  }
}

void Job::submit(const Stream& stream, const Bound& bound) const {
  std::vector<device::Use> uses;
  uses.reserve(bound.arrays.size() + 1);
  add_uses(bound, uses);
  if (bound.workspace_bytes != 0) uses.push_back({bound.workspace, Access::write});
  const std::lock_guard lock(mutex_);
  {
    const device::Usage usage(stream.queue(), std::move(uses));
    for (std::size_t k = 0; k < bound.tasks.size(); ++k) {
      const TraceRange range(loaded_->plan->kernels[k].steps);
      if (bound.tasks[k]) bound.tasks[k]->enqueue(*stream.queue(), bound.workspace.data());
    }
  }
  for (const auto& copy : bound.copies) copy->enqueue(stream);
}

}  // namespace onepass::runtime
