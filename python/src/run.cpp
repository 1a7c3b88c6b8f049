#include "run.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <onepass/list.hpp>

#include "base/fail.hpp"
#include "streams.hpp"

namespace onepass::python {
namespace {

/// The expressions of one call, and the arrays that their results go to.
struct Work {
  explicit Work(std::span<const PyExpr> given) {
    for (const PyExpr& each : given) {
      exprs.push_back(each.expr);
      // Merging would take quadratic time for a long list, and a repeat does no harm.
      sources.insert(sources.end(), each.sources.begin(), each.sources.end());
    }
  }

  std::vector<Shape> result_shapes() const {
    std::vector<Shape> shapes;
    for (const AnyExpr& expr : exprs) {
      const std::vector<std::string_view> parts = expr.parts();
      if (parts.empty()) shapes.push_back(expr.shape());
      for (const std::string_view part : parts) shapes.push_back(expr.part(part).shape());
    }
    return shapes;
  }

  void add_result(PyArray result) {
    arrays.push_back(result.array);
    results.push_back(std::move(result));
  }

  void take_destinations(nb::handle out) {
    std::vector<nb::object> given;
    for (const nb::handle result : is_sequence(out) ? nb::borrow(out) : nb::make_tuple(out)) {
      for (const nb::handle part : is_sequence(result) ? nb::borrow(result) : nb::make_tuple(result))
        given.push_back(nb::borrow(part));
    }
    const std::vector<Shape> shapes = result_shapes();
    if (given.size() != shapes.size()) fail("expected out to hold {} arrays, got {}", shapes.size(), given.size());
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      add_result(to_destination(given[k], shapes[k]));
      sources.push_back(results.back().sources[0]);
    }
  }

  /// With the memory of the call's library, results can be made inside its CUDA graphs and count in its statistics.
  void allocate_results(const Call& call) {
    if (!results.empty() || call.library() == nullptr) return;
    for (const Shape& shape : result_shapes()) add_result(call.allocate(shape));
  }

  std::vector<nb::object> grouped_results() {
    for (std::size_t k = results.size(); k < arrays.size(); ++k) results.emplace_back(arrays[k]);
    std::vector<nb::object> grouped;
    auto next = std::make_move_iterator(results.begin());
    for (const AnyExpr& expr : exprs) {
      const std::vector<std::string_view> parts = expr.parts();
      if (parts.size() <= 1) {
        grouped.push_back(nb::cast(*next++));
        continue;
      }
      nb::list values;
      for (std::size_t k = 0; k < parts.size(); ++k) values.append(nb::cast(*next++));
      grouped.push_back(support("make_parts")(parts, values));
    }
    return grouped;
  }

  std::vector<AnyExpr> exprs;
  Sources sources;
  std::vector<Array> arrays;
  std::vector<PyArray> results;
};

/// With its scratch from the library too, so that onepass itself allocates nothing.
void run_in_library(const Call& call, const Work& work, bool fuse) {
  const Stream& stream = call.stream();
  const AnyPrepared pipeline(stream, work.exprs, work.arrays, {.fuse = fuse, .own_scratch = false});
  if (pipeline.scratch_bytes() == 0) return pipeline(stream);
  const PyArray scratch = [&] {
    const nb::gil_scoped_acquire gil;
    return call.allocate({{.form = Form::vector}, pipeline.scratch_bytes()});
  }();
  pipeline.with_scratch(stream, scratch.array)(stream);
}

Shape stacked_shape(const Work& work) {
  if (work.exprs.empty()) fail("expected at least one item to stack, got none");
  const std::vector<Shape> shapes = work.result_shapes();
  Shape batch = shapes[0];
  if (shapes.size() != work.exprs.size() || batch.batched) fail("only single arrays stack, not parts or batches");
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    if (shapes[k].size() != batch.size() || shapes[k].channels != batch.channels || shapes[k].type != batch.type)
      fail("cannot stack item {}, a {}, with a {}", k, to_string(shapes[k]), to_string(batch));
  }
  batch.batched = true;
  batch.items = std::ssize(shapes);
  return batch;
}

nb::object run_stacked(Work& work, const RunRequest& request) {
  const Shape shape = stacked_shape(work);
  std::optional<PyArray> batch;
  if (!request.out.is_none()) work.sources.push_back(batch.emplace(to_destination(request.out, shape)).sources[0]);
  const Call call(work.sources, request.stream);
  if (!batch) batch = call.allocate(shape);
  for (i64 item = 0; item < batch->array.shape().items; ++item) work.arrays.push_back(batch->array.item(item));
  if (std::ssize(work.arrays) != shape.items)
    fail("expected out to hold {} items, got {}", shape.items, work.arrays.size());
  call.run([&] { run_list(call.stream(), work.exprs, work.arrays); });
  return nb::cast(std::move(*batch));
}

}  // namespace

std::vector<nb::object> run_together(std::span<const PyExpr> exprs, const RunRequest& request) {
  Work work(exprs);
  if (!request.out.is_none()) work.take_destinations(request.out);
  const Call call(work.sources, request.stream);
  work.allocate_results(call);
  call.run([&] {
    if (call.library() != nullptr) return run_in_library(call, work, request.fuse);
    if (!work.arrays.empty()) return run_into(call.stream(), work.arrays, work.exprs, {.fuse = request.fuse});
    work.arrays = run(call.stream(), work.exprs, {.fuse = request.fuse});
  });
  return work.grouped_results();
}

nb::object run_items(std::span<const PyExpr> items, const RunRequest& request, bool stack) {
  Work work(items);
  if (stack || !(request.out.is_none() || is_sequence(request.out))) return run_stacked(work, request);
  if (!request.out.is_none()) work.take_destinations(request.out);
  if (items.empty()) return nb::list();
  const Call call(work.sources, request.stream);
  work.allocate_results(call);
  call.run([&] { work.arrays = run_list(call.stream(), work.exprs, work.arrays); });
  return nb::cast(work.grouped_results());
}

}  // namespace onepass::python
