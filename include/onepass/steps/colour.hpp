// Colour conversions.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

enum class YuvMatrix : std::uint8_t { bt601, bt709, bt2020 };
/// `studio` has the code values of `limited`, and leaves RGB at 16 to 235 too. `analog` has the luma of `full`, and the
/// U and V of analogue television.
enum class YuvRange : std::uint8_t { limited, full, studio, analog };

namespace detail {
struct ToGray : OnImages {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, Gray>;
};

struct FromLuma {
  template <class Input>
  static constexpr bool accepts = Input::format.form == Form::image&& Input::format.channels == 1;
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, Rgb>;
};
}  // namespace detail

/// 0.299 R + 0.587 G + 0.114 B. Alpha is dropped, and a gray image stays as it is.
inline Chain<detail::ToGray> gray() { return Chain<detail::ToGray>("gray"); }

/// The input is the luma plane followed by the chroma rows, or the luma plane alone if `chroma` (two channels, half
/// the size) is given.
inline Chain<detail::FromLuma> from_nv12(YuvMatrix matrix, YuvRange range, const Operand& chroma = {}) {
  return Chain<detail::FromLuma>("from_nv12", {{"matrix", matrix}, {"range", range}, {"chroma", chroma}});
}

}  // namespace onepass
