// Steps that move whole channels. Planes stay planes.
#pragma once

#include <array>
#include <onepass/chain.hpp>

namespace onepass {

namespace detail {
template <class L>
struct ToLayout : KeepsType {
  static_assert(!L::planar && !L::keeps_alpha, "onepass: name a plain layout here, such as Rgb");
  template <class Input>
  using Output =
      typename Input::template With<typename Input::Element,
                                    std::conditional_t<Input::format.planar && L::channels != 1, Planar<L>, L>>;
};

struct ToChannelArrays : KeepsType {
  template <class Input>
  using Output = std::array<ToLayout<Gray>::Output<Input>, Input::Layout::channels>;
};
}  // namespace detail

/// Channel k of the result is the input's channel `sources[k]`, or `value` where that is -1.
template <class L, std::size_t N>
Chain<detail::ToLayout<L>> swap_channels(const int (&sources)[N], const Operand& value = 0) {
  static_assert(N == L::channels, "onepass: give a source for each channel of the layout");
  return Chain<detail::ToLayout<L>>("swap_channels", {{"sources", sources}, {"value", value}, {"order", L::order}});
}

inline Chain<detail::ToLayout<Gray>> extract_channel(int index) {
  return Chain<detail::ToLayout<Gray>>("extract_channel", {{"index", index}});
}

/// `value` is a number, a constant, a one-channel array, or one whose same channel is taken.
inline PointStep insert_channel(int index, const Operand& value) {
  return PointStep("insert_channel", {{"index", index}, {"value", value}});
}

template <class L = Rgb>
Chain<detail::ToLayout<L>> duplicate_channel() {
  return Chain<detail::ToLayout<L>>("duplicate_channel", {{"channels", L::channels}, {"order", L::order}});
}

/// A `std::array` of one-channel results.
inline Chain<detail::ToChannelArrays> split() { return Chain<detail::ToChannelArrays>("split"); }

/// Appends the channels of arrays, or a channel for each number, to make `L`: `red | merge<Rgb>(green, blue)`.
template <class L>
Chain<detail::ToLayout<L>> merge(const Operand& second, const Operand& third = {}, const Operand& fourth = {}) {
  return Chain<detail::ToLayout<L>>("merge",
                                    {{"second", second}, {"third", third}, {"fourth", fourth}, {"order", L::order}});
}

}  // namespace onepass
