// Channel layouts as types, so that a wrong one is a compile error.
#pragma once

#include <onepass/shape.hpp>

namespace onepass {

template <int Count, Order ChannelOrder = Order::unnamed>
struct Channels {
  static_assert(Count >= 1 && Count <= max_channels, "onepass: a layout has 1 to 4 channels");
  static constexpr int channels = Count;
  static constexpr Order order = ChannelOrder;
  static constexpr bool planar = false;
  static constexpr bool keeps_alpha = false;
  using Packed = Channels;
  /// The channels that a statistic covers.
  using Measured = Channels;
};

using Gray = Channels<1>;
using GrayAlpha = Channels<2>;
using Rgb = Channels<3, Order::rgb>;
using Bgr = Channels<3, Order::bgr>;
using Rgba = Channels<4, Order::rgb>;
using Bgra = Channels<4, Order::bgr>;

/// Steps that compute colours pass alpha through, and statistics leave it out. NPP calls this AC4.
template <class Layout>
struct KeepAlpha : Layout {
  static_assert(Layout::channels == 4 && !Layout::planar, "onepass: KeepAlpha takes a packed layout of 4 channels");
  static constexpr bool keeps_alpha = true;
  using Packed = KeepAlpha;
  using Measured = Channels<3, Layout::order>;
};

/// One plane per channel: c,h,w.
template <class Layout>
struct Planar : Layout {
  static constexpr bool planar = true;
};

}  // namespace onepass
