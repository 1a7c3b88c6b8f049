// run, run_into, prepare and explain, with typed results.
#pragma once

#include <array>
#include <onepass/any_run.hpp>
#include <tuple>

namespace onepass {

namespace detail {
// A result is storage, or a tuple or struct of results; a struct lists its members in `parts()`.
template <class Result, class Visit>
void for_each_storage(Result& result, const Visit& visit) {
  const auto each = [&](auto&... parts) { (for_each_storage(parts, visit), ...); };
  if constexpr (requires { result.array(); }) {
    visit(result);
  } else if constexpr (requires { result.parts(); }) {
    std::apply(each, result.parts());
  } else {
    std::apply(each, result);
  }
}

template <class Result>
Result typed_result(const std::vector<Array>& arrays) {
  Result result;
  std::size_t next = 0;
  for_each_storage(result, [&]<class S>(S& storage) { storage = S(arrays[next++]); });
  return result;
}

template <class Result>
std::vector<Array> arrays_of(Result result) {
  std::vector<Array> arrays;
  for_each_storage(result, [&](const auto& storage) { arrays.push_back(storage.array()); });
  return arrays;
}

template <class... Results>
struct OneOrTuple {
  using Result = std::tuple<Results...>;
};
template <class Only>
struct OneOrTuple<Only> {
  using Result = Only;
};

template <Typed... E>
std::array<AnyExpr, sizeof...(E)> erased(const E&... exprs) {
  return {as_expr(exprs).erased()...};
}
}  // namespace detail

/// One expression's result, or a tuple of several.
template <Typed... E>
using ResultsOf = typename detail::OneOrTuple<ResultOf<E>...>::Result;

/// Queues the work and returns at once. Expressions given together share their passes over memory.
template <Typed... E>
ResultsOf<E...> run(const Stream& stream, RunOptions options, const E&... exprs) {
  return detail::typed_result<ResultsOf<E...>>(run(stream, detail::erased(exprs...), options));
}

template <Typed... E>
ResultsOf<E...> run(const Stream& stream, const E&... exprs) {
  return run(stream, RunOptions{}, exprs...);
}

/// Writes into the caller's storage, which may overlap the inputs.
template <Typed... E>
void run_into(const Stream& stream, const std::type_identity_t<ResultsOf<E...>>& destination, const E&... exprs) {
  run_into(stream, detail::arrays_of(destination), detail::erased(exprs...));
}

template <Typed... E>
Explanation explain(const E&... exprs) {
  return explain(detail::erased(exprs...));
}

template <class Result>
class Prepared {
 public:
  explicit Prepared(AnyPrepared erased)
      : erased_(std::move(erased)), result_(detail::typed_result<Result>(erased_.results())) {}

  /// Runs into `result()`. Any `inputs` stand in for the first arrays that the expressions read.
  template <class... Inputs>
  const Result& operator()(const Stream& stream, const Inputs&... inputs) const {
    erased_(stream, std::array<Array, sizeof...(Inputs)>{inputs.array()...});
    return result_;
  }

  template <class... Inputs>
  void into(const Stream& stream, const Result& destination, const Inputs&... inputs) const {
    erased_(stream, std::array<Array, sizeof...(Inputs)>{inputs.array()...}, detail::arrays_of(destination));
  }

  const Result& result() const { return result_; }

  i64 scratch_bytes() const { return erased_.scratch_bytes(); }
  Prepared with_scratch(const Stream& stream, const Vector<u8>& scratch) const {
    return Prepared(erased_.with_scratch(stream, scratch.array()));
  }

 private:
  AnyPrepared erased_;
  Result result_;
};

/// Plans, compiles and allocates once. The callable can be captured in a CUDA graph.
template <Typed... E>
Prepared<ResultsOf<E...>> prepare(const Stream& stream, RunOptions options, const E&... exprs) {
  return Prepared<ResultsOf<E...>>(AnyPrepared(stream, detail::erased(exprs...), {}, options));
}

template <Typed... E>
Prepared<ResultsOf<E...>> prepare(const Stream& stream, const E&... exprs) {
  return prepare(stream, RunOptions{}, exprs...);
}

template <Typed... E>
Prepared<ResultsOf<E...>> prepare_into(const Stream& stream, RunOptions options,
                                       const std::type_identity_t<ResultsOf<E...>>& destination, const E&... exprs) {
  return Prepared<ResultsOf<E...>>(
      AnyPrepared(stream, detail::erased(exprs...), detail::arrays_of(destination), options));
}

template <Typed... E>
Prepared<ResultsOf<E...>> prepare_into(const Stream& stream, const std::type_identity_t<ResultsOf<E...>>& destination,
                                       const E&... exprs) {
  return prepare_into(stream, RunOptions{}, destination, exprs...);
}

}  // namespace onepass
