// Conversions between RGB and video frames, and between video formats.
#pragma once

#include <onepass/frame.hpp>
#include <onepass/steps/chosen_type.hpp>
#include <onepass/steps/colour_space.hpp>

namespace onepass {

/// How stored values relate to RGB: a standard's matrix and range, or the caller's own coefficients.
class YuvColours {
 public:
  YuvColours(YuvMatrix matrix, YuvRange range) : arguments_{{"matrix", matrix}, {"range", range}} {}
  /// Three rows of four. Each row makes a value of the result from the three of the input, and a constant.
  static YuvColours custom(const std::vector<std::vector<double>>& coefficients) {
    constexpr int after_the_standards = static_cast<int>(YuvMatrix::bt2020) + 1;
    return YuvColours({{"matrix", after_the_standards}, {"coefficients", Operand::matrix(coefficients)}});
  }

  std::vector<Argument> with(std::vector<Argument> others) const {
    others.insert(others.end(), arguments_.begin(), arguments_.end());
    return others;
  }

 private:
  explicit YuvColours(std::vector<Argument> arguments) : arguments_(std::move(arguments)) {}

  std::vector<Argument> arguments_;
};

namespace detail {
template <class Input>
constexpr bool is_batched() {
  if constexpr (requires { Input::batched; }) {
    return Input::batched;
  } else {
    return Input::format.batched;
  }
}

/// Takes a Frame of this format, or an image that holds a whole one.
template <YuvFormat F>
struct OnFrames {
  static constexpr bool takes_parts = true;
  template <class Input>
  static constexpr bool accepts = [] {
    if constexpr (requires { Input::yuv_format; }) {
      return Input::yuv_format == F;
    } else {
      return Input::format.form == Form::image && Input::format.channels == layout_of(F).channels(0);
    }
  }();
  template <class Input>
  using Sample = std::conditional_t<layout_of(F).bits != 0, u16, typename Input::Element>;
};

template <YuvFormat F, class L, class T>
struct FromFrame : OnFrames<F> {
  template <class Input>
  using Output =
      Storage<ChosenOr<T, typename OnFrames<F>::template Sample<Input>>, L, Form::image, is_batched<Input>()>;
};

template <YuvFormat F, class T>
struct ToFrame : OnColours {
  template <class Input>
  using Output = Frame<F, PlaneElement<F, ChosenOr<T, typename Input::Element>>, Input::format.batched>;
};

template <YuvFormat From, YuvFormat To, class T>
struct BetweenFrames : OnFrames<From> {
  template <class Input>
  using Output =
      Frame<To, PlaneElement<To, ChosenOr<T, typename OnFrames<From>::template Sample<Input>>>, is_batched<Input>()>;
};
}  // namespace detail

/// With the nearest chroma. `T` is by default the type of the samples. `width` leaves out the padding of a packed
/// row, and v210 needs it.
template <YuvFormat F, class L = Rgb, class T = void>
auto from_yuv(const YuvColours& colours, const Operand& width = {}) {
  return Chain<detail::FromFrame<F, L, T>>("from_yuv", colours.with({{"format", F},
                                                                     {"layout", detail::colour_layout<L>()},
                                                                     {"type", detail::chosen_type<T>()},
                                                                     {"width", width}}));
}

/// Chroma is the mean over its pixels, and alpha is dropped.
template <YuvFormat F, class T = void>
auto to_yuv(const YuvColours& colours) {
  return Chain<detail::ToFrame<F, T>>(
      "to_yuv", colours.with({{"format", F}, {"type", detail::chosen_type<T>()}, {"planes", true}}));
}

/// Changes the packing, the subsampling or the depth, and keeps the colours' matrix and range.
template <YuvFormat From, YuvFormat To, class T = void>
auto convert_yuv(const Operand& width = {}) {
  return Chain<detail::BetweenFrames<From, To, T>>(
      "convert_yuv",
      {{"from", From}, {"to", To}, {"type", detail::chosen_type<T>()}, {"width", width}, {"planes", true}});
}

}  // namespace onepass
