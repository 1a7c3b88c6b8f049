// One level down or up a Gaussian pyramid. The first pixels of all levels coincide.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/cache.hpp"
#include "base/shape.hpp"
#include "ops/families.hpp"
#include "ops/geometry/warp.hpp"
#include "ops/resample.hpp"

namespace onepass::ops {
namespace {

constexpr double max_rate = 10;
constexpr i64 max_taps = 255;

/// A binomial whose deviation is about half the rate, cut off at three deviations.
std::vector<double> default_kernel(double rate) {
  const i64 half_order = std::llround(rate * rate / 2);
  const i64 radius = std::min(half_order, static_cast<i64>(std::ceil(1.5 * rate)));
  std::vector<double> kernel(2 * radius + 1, 1);
  for (i64 k = 1; k <= radius; ++k) {
    kernel[radius - k] = kernel[radius + k] =
        kernel[radius + k - 1] * static_cast<double>(half_order - k + 1) / static_cast<double>(half_order + k);
  }
  const double total = std::accumulate(kernel.begin(), kernel.end(), 0.0);
  for (double& weight : kernel) weight /= total;
  return kernel;
}

struct Level {
  bool up;
  double rate;
  /// Over the pixels of the finer level.
  std::vector<double> kernel;

  /// Linear between the taps, and 0 from one beyond the last.
  double kernel_at(double offset) const {
    const double place = offset + static_cast<double>(kernel.size() - 1) / 2;
    const auto tap = [&](double k) {
      return k >= 0 && k < static_cast<double>(kernel.size()) ? kernel[static_cast<std::size_t>(k)] : 0;
    };
    return std::lerp(tap(std::floor(place)), tap(std::floor(place) + 1), place - std::floor(place));
  }

  AxisWeights weights(i64 length) const {
    const double spacing = up ? rate : 1;
    const double reach = static_cast<double>(kernel.size() + 1) / 2;
    AxisWeights axis;
    for (i64 index = 0; index < length; ++index) {
      const double centre = static_cast<double>(index) * (up ? 1 : rate);
      axis.starts.push_back(std::floor((centre - reach) / spacing) + 1);
      std::vector<double> taps;
      for (auto source = static_cast<i64>(axis.starts.back()); static_cast<double>(source) * spacing < centre + reach;
           ++source) {
        taps.push_back(kernel_at(static_cast<double>(source) * spacing - centre));
      }
      const double total = up ? std::accumulate(taps.begin(), taps.end(), 0.0) : 1;
      if (total <= 0) fail("expected a kernel that is wide enough to reach a source pixel at a rate of {}", rate);
      axis.taps = std::max(axis.taps, std::ssize(taps));
      axis.weights.resize(axis.taps * length);
      for (i64 tap = 0; tap < std::ssize(taps); ++tap) axis.weights[tap * length + index] = taps[tap] / total;
    }
    return axis;
  }
};

template <bool up>
AnyExpr pyramid(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  require_image(shape);
  Level level{up, arguments.real("rate"), {}};
  if (level.rate <= 1 || level.rate > max_rate)
    fail("expected a rate above 1 and at most {}, got {}", max_rate, level.rate);
  if (arguments.has("kernel")) {
    const Size given = arguments.matrix_size("kernel");
    if (given.height != 1 || given.width % 2 == 0 || given.width > max_taps) {
      fail("expected a kernel of one row, with an odd count of at most {}; got {} of {}", max_taps, given.height,
           given.width);
    }
    level.kernel.assign(arguments["kernel"].numbers.begin(), arguments["kernel"].numbers.end());
  } else {
    level.kernel = default_kernel(level.rate);
  }
  const auto side = [&](i64 own) {
    const auto length = static_cast<double>(own);
    return static_cast<i64>(up ? std::floor(length * level.rate) : std::ceil(length / level.rate));
  };
  const Size size = result_size(arguments, {side(shape.width), side(shape.height)});
  if (size.width > side(shape.width + 1) || size.height > side(shape.height + 1)) {
    fail("expected a size of at most {}x{}, got {}x{}", side(shape.width + 1), side(shape.height + 1), size.width,
         size.height);
  }
  Draft draft = draft_resample(arguments.step(), input);
  draft.resize(size);
  check_shape(draft.node.shape);
  const ResampleSpec spec{add_border(draft, arguments), ir::real_of(shape.type)};
  for (const i64 length : {size.width, size.height}) {
    std::string key(arguments.step());
    append_to_key(key, length, std::bit_cast<i64>(level.rate));
    for (const double weight : level.kernel) append_to_key(key, std::bit_cast<i64>(weight));
    add_axis(draft, spec.real, key, [&] { return level.weights(length); });
  }
  return draft.finish(spec);
}

std::vector<Parameter> parameters(std::string_view side) {
  return {
      {"rate", "the ratio of the sides: above 1, and at most 10", "2"},
      {"kernel", "an odd number of weights for both axes; by default a binomial, at rate 2 [1,4,6,4,1] / 16", "auto"},
      {"width", side, "auto"},
      {"height", side, "auto"},
      border_parameter("mirror"),
      border_value_parameter};
}

std::vector<Descriptor> steps() {
  return {
      {"pyramid_down",
       "Blurs, and keeps every `rate`th pixel.",
       parameters("of the result; by default the input's over the rate, rounded up"),
       {"nppiFilterGaussPyramidLayerDown", "nppiGetFilterGaussPyramidLayerDownDstROI"},
       pyramid<false>,
       moves_pixels},
      {"pyramid_up",
       "Spreads the pixels `rate` apart, and fills the gaps with their means under the kernel.",
       parameters("of the result; by default the input's times the rate, rounded down"),
       {"nppiFilterGaussPyramidLayerUp", "nppiGetFilterGaussPyramidLayerUpDstROI"},
       pyramid<true>,
       moves_pixels},
  };
}

const Family family("Geometry", steps);

}  // namespace
}  // namespace onepass::ops
