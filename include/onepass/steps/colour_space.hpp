// Colour spaces, channel matrices, gamma and demosaicing. White is an integer type's largest value, or 1.
#pragma once

#include <onepass/steps/colour.hpp>

namespace onepass {

enum class ColourSpace : std::uint8_t { xyz, luv, lab, ycc, hls, hsv };
enum class GammaCurve : std::uint8_t { bt709, srgb, power };
enum class ChannelNorm : std::uint8_t { l1, l2, max };
/// The colours of the top-left 2x2 pixels.
enum class BayerPattern : std::uint8_t { bggr, rggb, gbrg, grbg };
enum class DemosaicMethod : std::uint8_t { adaptive, bilinear };

namespace detail {
/// The value of a `layout` argument.
template <class L>
constexpr int colour_layout() {
  static_assert(L::channels >= 3 && L::order != Order::unnamed && !L::planar && !L::keeps_alpha,
                "onepass: this step makes Rgb, Bgr, Rgba or Bgra");
  return 2 * (L::channels - 3) + (L::order == Order::bgr ? 1 : 0);
}

template <int Least, int Most>
struct OnChannels : KeepsType {
  template <class Input>
  static constexpr bool accepts = Input::format.channels >= Least&& Input::format.channels <= Most;
};

using OnColours = OnChannels<3, 4>;

template <class L, class Takes = KeepsType>
struct MakesLayout : Takes {
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, L>;
};

/// The same layout with other names for its channels.
template <Order Names>
struct Renamed : OnColours {
  template <class L, class Plain = Channels<L::channels, Names>>
  using Layout = std::conditional_t<L::planar, Planar<Plain>,
                                    std::conditional_t<L::keeps_alpha, KeepAlpha<Channels<4, Names>>, Plain>>;
  template <class Input>
  using Output = typename Input::template With<typename Input::Element, Layout<typename Input::Layout>>;
};
}  // namespace detail

/// A weight for each stored channel. With three weights, alpha is dropped.
inline Chain<detail::ToGray> gray(const Operand& weights) {
  return Chain<detail::ToGray>("gray", {{"weights", weights}});
}

/// Merges the channels of a gradient: their mean magnitude, their root mean square, or their largest magnitude.
inline Chain<detail::ToGray> gradient_to_gray(ChannelNorm norm) {
  return Chain<detail::ToGray>("gradient_to_gray", {{"norm", norm}});
}

/// A row per channel, with a weight for each channel and optionally a constant. `matrix` is `Operand::matrix(rows)`,
/// an image on the device, or a batch of them. Name a layout if the rows are not as many as the channels.
template <class L = void>
auto color_twist(const Operand& matrix) {
  using Rule = std::conditional_t<std::is_void_v<L>, detail::KeepsType, detail::MakesLayout<L>>;
  return Chain<Rule>("color_twist", {{"matrix", matrix}});
}

/// From RGB or BGR. A fourth channel stays as it is.
inline auto to_space(ColourSpace space) {
  return Chain<detail::Renamed<Order::unnamed>>("to_space", {{"space", space}});
}

template <Order To = Order::rgb>
auto from_space(ColourSpace space) {
  return Chain<detail::Renamed<To>>("from_space", {{"space", space}, {"order", To == Order::bgr}});
}

/// Red is (white - C) * (white - K) / white. `inverted` is for Adobe's JPEG files, which store white minus each ink.
template <class L = Rgb>
auto from_cmyk(bool inverted = false) {
  return Chain<detail::MakesLayout<L, detail::OnChannels<4, 4>>>(
      "from_cmyk", {{"inverted", inverted}, {"layout", detail::colour_layout<L>()}});
}

inline auto ycck_to_cmyk() { return Chain<detail::OnChannels<4, 4>>("ycck_to_cmyk"); }

struct GammaOptions {
  /// Decodes to linear light.
  bool inverse = false;
  /// For the `power` curve, such as 2.2.
  Operand exponent = {};
};

/// Encodes linear light.
inline PointStep gamma(GammaCurve curve, const GammaOptions& options = {}) {
  return PointStep("gamma", {{"curve", curve}, {"inverse", options.inverse}, {"exponent", options.exponent}});
}

template <class L = Rgb>
auto demosaic(BayerPattern pattern, DemosaicMethod method = DemosaicMethod::adaptive) {
  return Chain<detail::MakesLayout<L, detail::FromLuma>>(
      "demosaic", {{"pattern", pattern}, {"method", method}, {"layout", detail::colour_layout<L>()}});
}

}  // namespace onepass
