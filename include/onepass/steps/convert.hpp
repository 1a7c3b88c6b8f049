// Changes of element type and of layout.
#pragma once

#include <onepass/chain.hpp>
#include <onepass/steps/rounding.hpp>

namespace onepass {

namespace detail {
/// Complex elements stay complex.
template <class Input, class T>
using WithElement =
    typename Input::template With<std::conditional_t<Input::format.complex && !is_complex<T>, Complex<T>, T>>;

template <class T>
struct ToElement {
  template <class Input>
  static constexpr bool accepts = Input::format.complex || !is_complex<T>;
  template <class Input>
  using Output = WithElement<Input, T>;
};

struct ToFloat : KeepsType {
  template <class Input, Type type = Input::format.type>
  using Output =
      WithElement<Input, std::conditional_t<is_integer(type), std::conditional_t<type <= Type::i16, f32, f64>,
                                            typename Input::Element>>;
};

struct ToPlanar : OnImages {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, Planar<typename Input::Layout::Packed>>;
};

struct ToPacked : OnImages {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, typename Input::Layout::Packed>;
};
}  // namespace detail

inline PointStep copy() { return PointStep("copy"); }
/// The input's shape, with one value throughout.
inline PointStep fill(const Operand& value) { return PointStep("fill", {{"value", value}}); }

/// Rounds half to even and saturates; NaN becomes the integer 0. Values are not rescaled.
template <class T>
Chain<detail::ToElement<T>> convert(ArithmeticOptions options = {}) {
  return Chain<detail::ToElement<T>>("convert",
                                     {{"type", type_of<T>}, {"scale", options.scale}, {"rounding", options.rounding}});
}

/// Each range is two numbers: by default an integer type's limits, or 0 and 1.
struct RangeOptions {
  Operand source = {};
  Operand target = {};
};

/// Maps one range of values linearly onto another.
template <class T>
Chain<detail::ToElement<T>> scale_range(const RangeOptions& options = {}) {
  return Chain<detail::ToElement<T>>("scale_range",
                                     {{"type", type_of<T>}, {"source", options.source}, {"target", options.target}});
}

/// (value - mean) / stddev. Integers up to 16 bits give f32, and wider ones f64.
inline Chain<detail::ToFloat> normalize(const Operand& mean, const Operand& stddev) {
  return Chain<detail::ToFloat>("normalize", {{"mean", mean}, {"stddev", stddev}});
}

/// Stores one plane per channel: c,h,w.
inline Chain<detail::ToPlanar> planar() { return Chain<detail::ToPlanar>("planar"); }
/// Stores each pixel's channels together: h,w,c.
inline Chain<detail::ToPacked> packed() { return Chain<detail::ToPacked>("packed"); }

}  // namespace onepass
