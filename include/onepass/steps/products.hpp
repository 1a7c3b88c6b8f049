// Products of matrices and vectors, and correlation.
#pragma once

#include <onepass/matrix.hpp>

namespace onepass {

/// `tf32` lets a GPU round the factors of an f32 product to 11 bits.
enum class Precision : std::uint8_t { full, tf32 };

/// The result is `scale * product + add_scale * add`.
struct ProductOptions {
  double scale = 1;
  Operand add = {};
  double add_scale = 1;
  Precision precision = Precision::full;
};

namespace detail {
template <class Right>
struct TimesMatrix {
  template <class Left>
  static constexpr bool accepts =
      Left::Layout::channels == 1 && Right::Layout::channels == 1 && !is_integer(Left::format.type) &&
      Left::format.type == Right::format.type && !(Left::is_vector && Right::is_vector);
  template <class Left, class T = typename Left::Element>
  using Output =
      typename Matrix<T>::template With<T, Gray, Left::is_vector || Right::is_vector ? Form::vector : Form::image,
                                        Left::format.batched || Right::format.batched>;
};

struct VectorToMatrix : ToMatrix {
  template <class Input>
  static constexpr bool accepts = Input::is_vector;
};
}  // namespace detail

/// A vector is a row on the left and a column on the right, and the result is then a vector.
template <Typed Right>
auto matmul(const Right& right, const ProductOptions& options = {}) {
  return Chain<detail::TimesMatrix<ResultOf<Right>>>("matmul", {{"by", right},
                                                                {"scale", options.scale},
                                                                {"add", options.add},
                                                                {"add_scale", options.add_scale},
                                                                {"precision", options.precision}});
}

template <Typed Left, Typed Right>
auto matmul(const Left& left, const Right& right, const ProductOptions& options = {}) {
  return left | matmul(right, options);
}

/// The input as a column, times `row`. It fuses, so `m + outer(x, y) * 2` is one pass.
inline auto outer(const Operand& row) { return Chain<detail::VectorToMatrix>("outer", {{"by", row}}); }

template <Typed Column>
auto outer(const Column& column, const Operand& row) {
  return column | outer(row);
}

/// At every `step`th position where the kernel lies wholly inside. The kernel is not flipped.
inline ImageStep correlate(const Operand& kernel, Size step = {1, 1}) {
  return ImageStep("correlate", {{"kernel", kernel}, {"step", {step.width, step.height}}});
}

}  // namespace onepass
