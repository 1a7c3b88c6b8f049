// Alpha runs from 0 to an integer type's maximum, or to 1. Unless given, it is the last of 2 or 4 channels.
#pragma once

#include <onepass/chain.hpp>

namespace onepass {

/// Porter and Duff's rules.
enum class Composite : std::uint8_t { over, in, out, atop, exclusive_or, plus };

/// How the inputs and the result store colours. `to_premultiplied` takes straight inputs.
enum class AlphaColours : std::uint8_t { straight, premultiplied, to_premultiplied };

struct CompositeOptions {
  Composite mode = Composite::over;
  AlphaColours colours = AlphaColours::straight;
  /// With either of these, every channel is a colour, and a layer without one is opaque.
  Operand alpha = {};
  Operand background_alpha = {};
  /// A colour of the input that shows the background unchanged.
  Operand key = {};
};

namespace detail {
template <bool Keep>
struct ToKeptAlpha {
  template <class Input>
  static constexpr bool accepts = Input::format.channels == 4 && !Input::format.planar && !Input::format.complex;
  template <class Input, class Plain = Channels<4, Input::format.order>>
  using Output =
      typename Input::template With<typename Input::Element, std::conditional_t<Keep, KeepAlpha<Plain>, Plain>>;
};
}  // namespace detail

/// Later steps pass the fourth channel through. `keep_alpha<false>()` makes it an ordinary channel again.
template <bool Keep = true>
Chain<detail::ToKeptAlpha<Keep>> keep_alpha() {
  return Chain<detail::ToKeptAlpha<Keep>>("keep_alpha", {{"keep", Keep}});
}

inline PointStep premultiply(const Operand& alpha = {}) { return PointStep("premultiply", {{"alpha", alpha}}); }
inline PointStep unpremultiply(const Operand& alpha = {}) { return PointStep("unpremultiply", {{"alpha", alpha}}); }

inline PointStep composite(const Operand& background, const CompositeOptions& options = {}) {
  return PointStep("composite", {{"background", background},
                                 {"mode", options.mode},
                                 {"colours", options.colours},
                                 {"alpha", options.alpha},
                                 {"background_alpha", options.background_alpha},
                                 {"key", options.key}});
}

}  // namespace onepass
