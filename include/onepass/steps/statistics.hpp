// Statistics, per channel and per item of a batch. Their results stay on the device.
#pragma once

#include <onepass/chain.hpp>
#include <tuple>

namespace onepass {

/// `Values` is a Constant, or a batch of them.
template <class Values>
struct Extreme {
  Values value;
  typename Values::template With<i64> x;
  typename Values::template With<i64> y;
  auto parts() { return std::tie(value, x, y); }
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
template <class Input, class T = typename Input::Element>
using ConstantOf = typename Input::template With<T, typename Input::Layout::Measured, Form::constant>;

template <template <class> class Statistic>
struct ToPositions : KeepsType {
  template <class Input>
  using Output = Statistic<ConstantOf<Input>>;
};

struct ToMoments : KeepsType {
  template <class Input>
  using Output = Moments<ConstantOf<Input, f64>>;
};

struct ToSum : KeepsType {
  template <class Input>
  using Output = ConstantOf<Input, std::conditional_t<is_integer(Input::format.type), i64, f64>>;
};

struct ToCounts : KeepsType {
  template <class Input>
  using Output = typename Input::template With<i64, Gray, Input::format.channels == 1 ? Form::vector : Form::image>;
};
}  // namespace detail

// Ties go to the first in row-major order. NaN is skipped; if all are NaN, the result is NaN at 0, 0.
inline auto min_index() { return Chain<detail::ToPositions<Extreme>>("min_index"); }
inline auto max_index() { return Chain<detail::ToPositions<Extreme>>("max_index"); }
inline auto min_max_index() { return Chain<detail::ToPositions<Extremes>>("min_max_index"); }

/// An exact i64 for integers, and an f64 for floats.
inline auto sum() { return Chain<detail::ToSum>("sum"); }
/// The deviation divides by N.
inline auto mean_stddev() { return Chain<detail::ToMoments>("mean_stddev"); }

/// Counts in equal half-open bins over [low, high): a vector for one channel, else a row per channel.
inline auto histogram(i64 bins, double low, double high) {
  return Chain<detail::ToCounts>("histogram", {{"bins", bins}, {"low", low}, {"high", high}});
}

}  // namespace onepass
