// Copies, fills and downloads. All of them are queued, and none waits.
#pragma once

#include <onepass/operand.hpp>
#include <onepass/run.hpp>

namespace onepass {

/// Between arrays or views of one shape, on any devices and in any memory. One of them is on the stream's device.
void copy_into(const Stream& stream, const Array& destination, const Array& source);
/// `value` is a number, one per channel, or a constant.
void fill(const Stream& stream, const Array& destination, const Operand& value);
/// A copy in pinned memory, for the host to read once the stream gets there.
Array pinned_copy(const Stream& stream, const Array& source);

template <class T, class L, Form F, bool B>
void copy_into(const Stream& stream, const Storage<T, L, F, B>& destination, const Storage<T, L, F, B>& source) {
  copy_into(stream, destination.array(), source.array());
}

/// From dense host data, which the caller may reuse as soon as this returns.
template <class T, class L, Form F, bool B>
void copy_into(const Stream& stream, const Storage<T, L, F, B>& destination,
               std::type_identity_t<std::span<const T>> host) {
  copy_into(stream, destination.array(), Array::from_host(destination.array().shape(), std::as_bytes(host), stream));
}

template <class T, class L, Form F, bool B>
void fill(const Stream& stream, const Storage<T, L, F, B>& destination, const Operand& value) {
  fill(stream, destination.array(), value);
}

/// Storage, a statistic or a tuple of them, as the same thing in pinned memory.
template <class Result>
Pending<Result> download_pinned(const Stream& stream, Result result) {
  detail::for_each_storage(result, [&]<class S>(S& storage) { storage = S(pinned_copy(stream, storage.array())); });
  return stream.done().giving([result] { return result; });
}

/// The elements of downloaded storage.
template <class T>
struct Values : std::vector<T> {
  using std::vector<T>::vector;
  template <class Other>
  using With = Values<Other>;
};

namespace detail {
template <class Result>
struct OnHost {
  using Type = Values<typename Result::Element>;
  static Type from(const Result& pinned) { return Type(pinned.span().begin(), pinned.span().end()); }
};

template <template <class...> class Group, class... Members>
struct OnHost<Group<Members...>> {
  using Type = Group<typename OnHost<Members>::Type...>;
  static Type from(Group<Members...> pinned) {
    const auto each = []<class... Parts>(Parts&... parts) { return Type{OnHost<Parts>::from(parts)...}; };
    if constexpr (requires { pinned.parts(); }) {
      return std::apply(each, pinned.parts());
    } else {
      return std::apply(each, pinned);
    }
  }
};
}  // namespace detail

/// Likewise, with `Values` in place of each storage: `(co_await download(stream, darkest)).x[0]`.
template <class Result>
Pending<typename detail::OnHost<Result>::Type> download(const Stream& stream, const Result& result) {
  const Pending<Result> pinned = download_pinned(stream, result);
  return pinned.giving([pinned] { return detail::OnHost<Result>::from(pinned.get()); });
}

}  // namespace onepass
