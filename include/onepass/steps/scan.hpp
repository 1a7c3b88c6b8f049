// Running sums and integral images. A chosen integer type must hold the largest sum that the input's type and size
// allow, unless `wrap` is set.
#pragma once

#include <onepass/steps/chosen_type.hpp>
#include <onepass/steps/statistics.hpp>

namespace onepass {

struct RunningSumOptions {
  Along along = Along::rows;
  /// Each sum leaves out its own element, so the first is 0.
  bool exclusive = false;
  bool wrap = false;
};

struct IntegralOptions {
  /// Sums are kept modulo the integer type's range. The sum of a box is still right if it fits the type.
  bool wrap = false;
};

template <class Sums, class Squares>
struct Integrals {
  Sums sum;
  Squares squares;
  auto parts() { return std::tie(sum, squares); }
};

namespace detail {
template <class T>
struct ToRunningSum : KeepsType {
  template <class Input, Type type = Input::format.type,
            class Default = std::conditional_t<is_integer(type), i64, std::conditional_t<type == Type::f64, f64, f32>>>
  using Output =
      typename Input::template With<typename WithParts<typename Input::Element, ChosenOr<T, Default>>::Result>;
};

template <class Input, class T, class Layout = typename Input::Layout>
using IntegralOf =
    typename Input::template With<T, std::conditional_t<Layout::keeps_alpha, typename Layout::Measured, Layout>>;

template <class T>
struct ToIntegral : OnImages {
  template <class Input>
  using Output = IntegralOf<Input, ChosenOr<T, TotalOf<typename Input::Element>>>;
};

template <class T, class Square>
struct ToIntegrals : OnImages {
  template <class Input, class Default = std::conditional_t<Input::format.type <= Type::i16, i64, f64>>
  using Output =
      Integrals<typename ToIntegral<T>::template Output<Input>, IntegralOf<Input, ChosenOr<Square, Default>>>;
};
}  // namespace detail

/// By default integers give i64, f64 gives f64, and the other floats f32. Floats are added in f64.
template <class T = void>
auto running_sum(RunningSumOptions options = {}) {
  return Chain<detail::ToRunningSum<T>>("running_sum", {{"along", options.along},
                                                        {"exclusive", options.exclusive},
                                                        {"type", detail::chosen_type<T>()},
                                                        {"wrap", options.wrap}});
}

/// One larger each way than the input: the sum of all pixels above and to the left. By default an i64 or an f64.
template <class T = void>
auto integral(IntegralOptions options = {}) {
  return Chain<detail::ToIntegral<T>>("integral", {{"type", detail::chosen_type<T>()}, {"wrap", options.wrap}});
}

/// Also the integral of the squares: by default an i64 for integers of up to 16 bits, else an f64.
template <class T = void, class Square = void>
auto integral_squares(IntegralOptions options = {}) {
  return Chain<detail::ToIntegrals<T, Square>>(
      "integral_squares",
      {{"type", detail::chosen_type<T>()}, {"squares_type", detail::chosen_type<Square>()}, {"wrap", options.wrap}});
}

}  // namespace onepass
