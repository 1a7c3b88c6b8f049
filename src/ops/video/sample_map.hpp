// The affine maps between the stored values of RGB and of YUV, worked out on the host.
#pragma once

#include <onepass/steps/colour.hpp>
#include <onepass/yuv_format.hpp>

namespace onepass::ops {

/// Three rows of three weights and a constant.
using SampleMap = std::array<Number, 12>;

/// The stored value of white in the full range, and of one step of an 8-bit code.
struct Scale {
  Number white;
  Number code;
};

/// Integers put the 8-bit code values in their top bits, as P016 does. Floats run from 0 to 1.
Scale scale_of(Type type);
/// Of the samples that a formula reads, or of those that it computes before it stores them.
Scale scale_of(const YuvLayout& layout, Type type, bool reading);

SampleMap yuv_to_rgb(YuvMatrix matrix, YuvRange range, const Scale& yuv, Number rgb_white);
SampleMap inverse_map(const SampleMap& map);

/// For BGR, on the side of the result or of the input.
SampleMap with_rows_in(Order order, SampleMap map);
SampleMap with_columns_in(Order order, SampleMap map);

}  // namespace onepass::ops
