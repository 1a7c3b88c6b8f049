// Lists: batches whose images differ in size, or whose steps differ in their numbers. Items with the same steps and
// formats share their launches.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/error.hpp>
#include <onepass/run.hpp>

namespace onepass {

namespace runtime {
class JobList;
}

/// Every item's results, one after another. `destinations` is empty, or in that order too.
std::vector<Array> run_list(const Stream& stream, std::span<const AnyExpr> items,
                            std::span<const Array> destinations = {});

class AnyPreparedList {
 public:
  AnyPreparedList(const Stream& stream, std::span<const AnyExpr> items, std::span<const Array> destinations = {});

  void operator()(const Stream& stream) const;
  const std::vector<Array>& results() const;

 private:
  std::shared_ptr<const runtime::JobList> jobs_;
};

template <class T, class Layout = Gray>
using ImageList = std::vector<Image<T, Layout>>;

namespace detail {

template <Typed E>
std::vector<AnyExpr> erased_list(const std::vector<E>& items) {
  std::vector<AnyExpr> exprs;
  exprs.reserve(items.size());
  for (const E& item : items) exprs.push_back(as_expr(item).erased());
  return exprs;
}

template <class Result>
std::vector<Result> typed_list(const std::vector<Array>& arrays, std::size_t count) {
  std::vector<Result> results(count);
  std::size_t next = 0;
  for (Result& result : results) for_each_storage(result, [&]<class S>(S& storage) { storage = S(arrays[next++]); });
  return results;
}

inline void check_list_length(std::size_t given, std::size_t items, const std::string& what) {
  if (given != items) throw Error("expected " + std::to_string(items) + " " + what + ", got " + std::to_string(given));
}

template <class Result>
std::vector<Array> list_destinations(const std::vector<Result>& destinations, std::size_t items) {
  check_list_length(destinations.size(), items, "destinations");
  std::vector<Array> arrays;
  for (Result each : destinations) for_each_storage(each, [&](const auto& part) { arrays.push_back(part.array()); });
  return arrays;
}

}  // namespace detail

/// A batch's images, as views.
template <class T, class Layout>
ImageList<T, Layout> list_of(const Batch<T, Layout>& batch) {
  ImageList<T, Layout> images;
  for (i64 item = 0; item < batch.items(); ++item) images.push_back(batch[item]);
  return images;
}

/// Each item through its own chain.
template <Typed E, class... Rules>
auto operator|(const std::vector<E>& items, const std::vector<Chain<Rules...>>& chains) {
  detail::check_list_length(chains.size(), items.size(), "chains");
  std::vector<decltype(items[0] | chains[0])> exprs;
  exprs.reserve(items.size());
  for (std::size_t k = 0; k < items.size(); ++k) exprs.push_back(items[k] | chains[k]);
  return exprs;
}

template <Typed E, class... Rules>
auto operator|(const std::vector<E>& items, const Chain<Rules...>& chain) {
  return items | std::vector(items.size(), chain);
}

template <Typed E>
std::vector<ResultOf<E>> run(const Stream& stream, const std::vector<E>& items) {
  return detail::typed_list<ResultOf<E>>(run_list(stream, detail::erased_list(items)), items.size());
}

template <Typed E>
void run_into(const Stream& stream, const std::vector<ResultOf<E>>& destinations, const std::vector<E>& items) {
  run_list(stream, detail::erased_list(items), detail::list_destinations(destinations, items.size()));
}

template <class Result>
class PreparedList {
 public:
  PreparedList(AnyPreparedList erased, std::size_t items)
      : erased_(std::move(erased)), results_(detail::typed_list<Result>(erased_.results(), items)) {}

  const std::vector<Result>& operator()(const Stream& stream) const {
    erased_(stream);
    return results_;
  }

 private:
  AnyPreparedList erased_;
  std::vector<Result> results_;
};

template <Typed E>
PreparedList<ResultOf<E>> prepare(const Stream& stream, const std::vector<E>& items) {
  return {AnyPreparedList(stream, detail::erased_list(items)), items.size()};
}

template <Typed E>
PreparedList<ResultOf<E>> prepare_into(const Stream& stream, const std::vector<ResultOf<E>>& destinations,
                                       const std::vector<E>& items) {
  return {AnyPreparedList(stream, detail::erased_list(items), detail::list_destinations(destinations, items.size())),
          items.size()};
}

}  // namespace onepass
