// Linear filters with a chosen result type, and derivatives. A `Result` of void stands for the step's default type.
#pragma once

#include <onepass/steps/chosen_type.hpp>
#include <onepass/steps/filter.hpp>
#include <tuple>

namespace onepass {

/// Weights for `filter`. Each sum is divided by `divisor`.
class Kernel {
 public:
  static Kernel of(const std::vector<std::vector<double>>& rows, double divisor = 1) {
    return Kernel("filter", {{"kernel", Operand::matrix(rows)}}, divisor);
  }
  /// An image of one channel, or a vector for one row.
  static Kernel on_device(const Operand& array, double divisor = 1) {
    return Kernel("filter", {{"kernel", array}}, divisor);
  }
  /// The product of a row and a column.
  static Kernel separable(const std::vector<double>& x, const std::vector<double>& y, double divisor = 1) {
    return Kernel("separable_filter", {{"x", x}, {"y", y}}, divisor);
  }

  std::string_view step() const { return step_; }
  const std::vector<Argument>& arguments() const { return arguments_; }

 private:
  Kernel(const char* step, std::vector<Argument> arguments, double divisor)
      : step_(step), arguments_(std::move(arguments)) {
    arguments_.push_back({"divisor", divisor});
  }

  std::string_view step_;
  std::vector<Argument> arguments_;
};

/// How a derivative smooths across its direction: 1 2 1, 3 10 3, or 1 1 1.
enum class Smoothing : std::uint8_t { sobel, scharr, prewitt };
enum class Diagonal : std::uint8_t { down, up };

struct Stencil {
  Smoothing kernel = Smoothing::sobel;
  /// 3, or for Sobel also 5 or 7.
  int size = 3;
};

struct GradientOptions {
  Stencil stencil = {};
  Norm norm = Norm::l2;
};

template <class Slopes>
struct Gradient {
  Slopes dx;
  Slopes dy;
  Slopes magnitude;
  typename Slopes::template With<f32> angle;
  auto parts() { return std::tie(dx, dy, magnitude, angle); }
};

namespace detail {
template <class T>
using SameElement = T;

template <class T, template <class> class Change>
struct EachPart {
  using Element = Change<T>;
};
template <class T, template <class> class Change>
requires is_complex<T>
struct EachPart<T, Change> {
  using Element = Complex<Change<typename T::value_type>>;
};

template <class Result, template <class> class Default>
struct ToChosen : OnImages {
  template <class Input>
  using Output =
      typename Input::template With<ChosenOr<Result, typename EachPart<typename Input::Element, Default>::Element>>;
};

template <class Result, template <class> class Default>
auto filter_to(std::string_view step, std::vector<Argument> arguments, const FilterOptions& options) {
  if constexpr (!std::is_void_v<Result>) arguments.push_back({"type", type_of<Result>});
  return Chain<ToChosen<Result, Default>>(windowed(step, std::move(arguments), options));
}

template <class Result, bool OneChannel>
struct ToGradientParts : OnImages {
  template <class Input, class Slopes = typename ToChosen<Result, GradientOf>::template Output<Input>>
  using Output =
      Gradient<std::conditional_t<OneChannel, typename Slopes::template With<typename Slopes::Element, Gray>, Slopes>>;
};

template <class Result, bool Strongest>
auto gradient_parts(const GradientOptions& how, const FilterOptions& options) {
  return Chain<ToGradientParts<Result, Strongest>>(AnyChain(filter_to<Result, GradientOf>(
      "gradient",
      {{"kernel", how.stencil.kernel}, {"size", how.stencil.size}, {"norm", how.norm}, {"strongest", Strongest}},
      options)));
}
}  // namespace detail

/// Correlates with the kernel. The result has the input's type by default.
template <class Result = void>
auto filter(const Kernel& kernel, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::SameElement>(kernel.step(), kernel.arguments(), options);
}

// By default these give the next wider signed type for integers.

/// `x` and `y` are the orders, from 0 to 2.
template <class Result = void>
auto derivative(int x, int y, Stencil stencil = {}, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::GradientOf>(
      "derivative", {{"x", x}, {"y", y}, {"kernel", stencil.kernel}, {"size", stencil.size}}, options);
}
template <class Result = void>
auto roberts(Diagonal diagonal, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::GradientOf>("roberts", {{"diagonal", diagonal}}, options);
}
template <class Result = void>
auto laplace(int size = 3, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::GradientOf>("laplace", {{"size", size}}, options);
}
template <class Result = void>
auto high_pass(int size = 3, const FilterOptions& options = {}) {
  return detail::filter_to<Result, detail::GradientOf>("high_pass", {{"size", size}}, options);
}

template <class Result = void>
auto gradient(const GradientOptions& how = {}, const FilterOptions& options = {}) {
  return detail::gradient_parts<Result, false>(how, options);
}
/// At each pixel, the gradient of the channel that has the greatest magnitude.
template <class Result = void>
auto strongest_gradient(const GradientOptions& how = {}, const FilterOptions& options = {}) {
  return detail::gradient_parts<Result, true>(how, options);
}

}  // namespace onepass
