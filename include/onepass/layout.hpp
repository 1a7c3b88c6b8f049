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
  using Packed = Channels;
};

using Gray = Channels<1>;
using GrayAlpha = Channels<2>;
using Rgb = Channels<3, Order::rgb>;
using Bgr = Channels<3, Order::bgr>;
using Rgba = Channels<4, Order::rgb>;
using Bgra = Channels<4, Order::bgr>;

/// One plane per channel: c,h,w.
template <class Layout>
struct Planar : Layout {
  static constexpr bool planar = true;
};

}  // namespace onepass
