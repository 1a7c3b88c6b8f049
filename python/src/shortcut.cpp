// A chain is mostly called again and again on arrays of one shape, so it keeps its last pipeline.
#include <onepass/any_run.hpp>

#include "graph/graph.hpp"
#include "run.hpp"
#include "streams.hpp"

namespace onepass::python {

struct Shortcut {
  Shape input;
  Strides strides;
  Device device;
  /// Empty until a second call like the first, and if the chain does not suit. Its own arrays are borrowed, and
  /// stand-ins always replace them.
  std::optional<AnyPrepared> pipeline = {};
  bool tried = false;

  bool fits(const Array& array) const {
    return array.shape() == input && array.strides() == strides && array.device() == device;
  }
};

namespace {

/// A step that only views its input makes an array of its own, which a new input would not replace.
bool reads_only(const AnyExpr& expr, const AnyExpr& input) {
  const graph::Graph graph(std::span(&expr, 1));
  bool reads_input = false;
  for (int node = 0; node < graph.size(); ++node) {
    if (!graph[node].array) continue;
    if (&graph[node] != input.node().get()) return false;
    reads_input = true;
  }
  return reads_input;
}

Array without_ownership(const Array& array) {
  return Array::borrow_strided(array.shape(), array.strides(), array.data(), array.device());
}

std::optional<AnyPrepared> prepare_for(const PyChain& chain, const Array& array, const Call& call) {
  const AnyExpr input = without_ownership(array);
  const AnyExpr expr = input | chain.chain;
  if (!expr.parts().empty() || !reads_only(expr, input)) return std::nullopt;
  const PyArray result = call.allocate(expr.shape());
  AnyPrepared pipeline(call.stream(), std::span(&expr, 1), std::array{without_ownership(result.array)},
                       {.own_scratch = false});
  return pipeline.scratch_bytes() == 0 ? std::optional(std::move(pipeline)) : std::nullopt;
}

/// Null unless the chain has a pipeline for this input.
std::shared_ptr<const Shortcut> shortcut_for(const PyChain& chain, const PyExpr& input) {
  const Array& array = input.expr.node()->array;
  if (!array || !chain.operands.empty() || input.sources.size() != 1) return nullptr;
  Shortcut like{array.shape(), array.strides(), array.device()};
  if (!chain.shortcut || !chain.shortcut->fits(array)) {
    chain.shortcut = std::make_shared<const Shortcut>(std::move(like));
  } else if (!chain.shortcut->tried) {
    like.pipeline = prepare_for(chain, array, Call(input.sources, {}));
    like.tried = true;
    chain.shortcut = std::make_shared<const Shortcut>(std::move(like));
  }
  return chain.shortcut->pipeline ? chain.shortcut : nullptr;
}

}  // namespace

nb::object run_chain(const PyChain& chain, const PyExpr& input, const RunRequest& request) {
  const auto shortcut = !is_sequence(request.out) && request.stream.is_none() ? shortcut_for(chain, input) : nullptr;
  if (!shortcut || !shortcut->pipeline) {
    const PyExpr expr = apply(input, chain);
    return run_together({&expr, 1}, request)[0];
  }
  const AnyPrepared& pipeline = *shortcut->pipeline;
  const Shape& shape = pipeline.results()[0].shape();
  std::optional<PyArray> result;
  Sources with_out;
  if (!request.out.is_none())
    with_out = {input.sources[0], result.emplace(to_destination(request.out, shape)).sources[0]};
  const Call call(result ? with_out : input.sources, {});
  if (!result) result = call.allocate(shape);
  call.run([&] { pipeline(call.stream(), std::span(&input.expr.node()->array, 1), std::span(&result->array, 1)); });
  return nb::cast(std::move(*result));
}

}  // namespace onepass::python
