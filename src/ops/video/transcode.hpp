// One formula serves every conversion: it reads one format, applies an affine map, and writes another format.
#pragma once

#include "ops/video/planes.hpp"
#include "ops/video/sample_map.hpp"

namespace onepass::ops {

struct Target {
  /// RGB counts as yuv444.
  YuvFormat format;
  Type type;
  /// Whether several planes stay apart, as parts.
  bool planes = false;
  /// For RGB.
  Order order = Order::unnamed;
  bool alpha = false;
};

/// If `custom`, the kernel does not depend on which weights are zero, so new weights compile nothing.
AnyExpr transcode(std::string_view step, const SourceFrame& source, const SampleMap& map, bool custom,
                  const Target& target);

}  // namespace onepass::ops
