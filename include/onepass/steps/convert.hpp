// Changes of element type and of layout.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

namespace detail {
template <class T>
struct ToElement : KeepsType {
  template <class Input>
  using Output = typename Input::template With<T>;
};

struct ToFloat : KeepsType {
  template <class Input, class T = typename Input::Element>
  using Output = typename Input::template With<
      std::conditional_t<is_integer(type_of<T>), std::conditional_t<sizeof(T) <= 2, f32, f64>, T>>;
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
Chain<detail::ToElement<T>> convert() {
  return Chain<detail::ToElement<T>>("convert", {{"type", type_of<T>}});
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
