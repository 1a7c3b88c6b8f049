// Statistics, per channel and per item of a batch. Their results stay on the device.
#pragma once

#include <onepass/chain.hpp>
#include <tuple>

namespace onepass {

/// `rows` gives a vector with a result for each row of a matrix or a one-channel image, and `columns` likewise.
enum class Along : std::uint8_t { all, rows, columns };

struct StatisticOptions {
  /// One channel of u8. Only the pixels where it is above 0 count.
  Operand mask = {};
};

struct ExtremeOptions {
  /// Compares and reports absolute values. Complex elements need it.
  bool magnitude = false;
  Operand mask = {};
};

/// `Values` is a Constant, or a batch of them.
template <class Values>
struct Extreme {
  Values value;
  typename Values::template With<i64> x;
  typename Values::template With<i64> y;
  auto parts() { return std::tie(value, x, y); }
};

/// Along rows or columns.
template <class Values>
requires(Values::is_vector) struct Extreme<Values> {
  Values value;
  typename Values::template With<i64> index;
  auto parts() { return std::tie(value, index); }
};

template <class Values>
struct Extremes {
  Extreme<Values> min;
  Extreme<Values> max;
  auto parts() { return std::tie(min, max); }
};

template <class Values>
struct Moments {
  Values mean;
  Values stddev;
  auto parts() { return std::tie(mean, stddev); }
};

namespace detail {
/// `T`, or a complex `T` if `Element` is complex.
template <class Element, class T>
struct WithParts {
  using Result = T;
};
template <template <class> class Pair, class Part, class T>
struct WithParts<Pair<Part>, T> {
  using Result = Pair<T>;
};

// The element type of a statistic's result, from the input's.
template <class Element>
using TotalOf = typename WithParts<Element, std::conditional_t<is_integer(type_of<Element>), i64, f64>>::Result;
template <class Element>
using MeanOf = typename WithParts<Element, f64>::Result;
template <class Element>
using OrderedOf = std::conditional_t<is_complex<Element>, f64, Element>;
template <class>
using AlwaysF64 = f64;

template <class Values>
using OnePart = Values;

template <Along along, template <class> class ElementOf, template <class> class Parts = OnePart>
struct ToStatistic {
  template <class Input>
  static constexpr bool accepts = along == Along::all || Input::Layout::channels == 1;
  template <class Input>
  using Output =
      Parts<typename Input::template With<ElementOf<typename Input::Element>, typename Input::Layout::Measured,
                                          along == Along::all ? Form::constant : Form::vector>>;
};

template <Along along, template <class> class ElementOf, template <class> class Parts = OnePart>
auto statistic(std::string_view step, const Operand& mask, std::vector<Argument> arguments = {}) {
  arguments.push_back({"mask", mask});
  arguments.push_back({"along", along});
  return Chain<ToStatistic<along, ElementOf, Parts>>(step, std::move(arguments));
}

template <Along along, template <class> class Parts>
auto extreme(std::string_view step, const ExtremeOptions& options) {
  return statistic<along, OrderedOf, Parts>(step, options.mask, {{"magnitude", options.magnitude}});
}

struct ToCounts : KeepsType {
  template <class Input>
  using Output = typename Input::template With<i64, Gray, Input::format.channels == 1 ? Form::vector : Form::image>;
};
}  // namespace detail

// Ties go to the first in row-major order. NaN is skipped; if nothing is left, the result is NaN (or 0) at 0, 0.
template <Along along = Along::all>
auto min_index(const ExtremeOptions& options = {}) {
  return detail::extreme<along, Extreme>("min_index", options);
}
template <Along along = Along::all>
auto max_index(const ExtremeOptions& options = {}) {
  return detail::extreme<along, Extreme>("max_index", options);
}
template <Along along = Along::all>
auto min_max_index(const ExtremeOptions& options = {}) {
  return detail::extreme<along, Extremes>("min_max_index", options);
}
template <Along along = Along::all>
auto min_value(const ExtremeOptions& options = {}) {
  return detail::extreme<along, detail::OnePart>("min_value", options);
}
template <Along along = Along::all>
auto max_value(const ExtremeOptions& options = {}) {
  return detail::extreme<along, detail::OnePart>("max_value", options);
}

/// An exact i64 for integers, and an f64 for floats.
template <Along along = Along::all>
auto sum(const StatisticOptions& options = {}) {
  return detail::statistic<along, detail::TotalOf>("sum", options.mask);
}
template <Along along = Along::all>
auto mean(const StatisticOptions& options = {}) {
  return detail::statistic<along, detail::MeanOf>("mean", options.mask);
}
/// The deviation divides by N.
template <Along along = Along::all>
auto mean_stddev(const StatisticOptions& options = {}) {
  return detail::statistic<along, detail::AlwaysF64, Moments>("mean_stddev", options.mask);
}

/// Counts in equal half-open bins over [low, high): a vector for one channel, else a row per channel.
inline auto histogram(i64 bins, double low, double high, const StatisticOptions& options = {}) {
  return Chain<detail::ToCounts>("histogram", {{"bins", bins}, {"low", low}, {"high", high}, {"mask", options.mask}});
}
/// A half-open bin between each edge and the next. The edges are one row, or a row per channel.
inline auto histogram_edges(const Operand& edges, const StatisticOptions& options = {}) {
  return Chain<detail::ToCounts>("histogram_edges", {{"edges", edges}, {"mask", options.mask}});
}

}  // namespace onepass
