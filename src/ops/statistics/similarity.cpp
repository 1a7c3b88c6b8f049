// Structural similarity. It works on the sum and the difference of the two images: that takes four local means rather
// than five, and no large terms cancel where the images are alike.
#include <algorithm>
#include <onepass/steps/geometry.hpp>

#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"
#include "ops/statistics/peak.hpp"
#include "ops/statistics/reduction.hpp"

namespace onepass::ops {
namespace {

constexpr i64 window_side = 11;
constexpr double window_sigma = 1.5;
constexpr std::size_t max_scales = 8;
constexpr i64 shrunk_side = 256;
constexpr i64 max_unrolled_block = 8;

/// One channel's sum and difference, in units of the peak.
AnyExpr sum_and_difference(const AnyExpr& input, const AnyExpr& other, int channel, double peak) {
  Draft draft({}, Kind::map, input, [](Scope& scope) {
    const Scalar real = ir::carrier_of(scope.format().type);
    const Value a = cast(scope.read(0)[scope.options<int>()], real);
    const Value b = cast(scope.read(1)[scope.options<int>()], real);
    return Pixel{(a + b) * scope.number(0, real), (a - b) * scope.number(0, real)};
  });
  draft.add_input(other);
  draft.add_number(1 / peak);
  draft.node.shape.type = ir::real_of(input.shape().type) == Scalar::f32 ? Type::f32 : Type::f64;
  draft.set_channels(2, Order::unnamed);
  return draft.finish(channel);
}

AnyExpr with_squares(const AnyExpr& pair) {
  Draft draft({}, Kind::map, pair, [](Scope& scope) {
    const Pixel pixel = scope.read(0);
    return Pixel{pixel[0], pixel[1], pixel[0] * pixel[0], pixel[1] * pixel[1]};
  });
  draft.set_channels(4, Order::unnamed);
  return draft.finish();
}

Pixel similarity_formula(Scope& scope) {
  const Pixel means = scope.read(0);
  const auto likeness = [](const Value& of_sum, const Value& of_difference, double k) {
    return 1 - 2 * of_difference / (of_sum + of_difference + 2 * k * k);
  };
  const auto variance = [&](int c) { return fma(-means[c], means[c], means[c + 2]); };
  const Value structure = likeness(variance(0), variance(1), 0.03);
  const bool with_luminance = scope.options<bool>();
  return {with_luminance ? structure * likeness(means[0] * means[0], means[1] * means[1], 0.01) : structure};
}

/// The pixels whose windows lie inside.
AnyExpr inner(const AnyExpr& image) {
  const auto [width, height] = image.shape().size();
  return image | AnyChain("crop", {{"x", window_side / 2},
                                   {"y", window_side / 2},
                                   {"width", width - window_side + 1},
                                   {"height", height - window_side + 1}});
}

AnyExpr mean_similarity(std::string_view step, const AnyExpr& pair, const AnyExpr& mask, bool with_luminance) {
  const AnyExpr means = with_squares(pair) | AnyChain("gaussian", {{"sigma", window_sigma}, {"size", window_side}});
  Draft draft(step, Kind::map, means, similarity_formula);
  draft.set_channels(1, Order::unnamed);
  return as_array(inner(draft.finish(with_luminance)) | AnyChain("mean", {{"mask", mask ? inner(mask) : Operand()}}));
}

Pixel block_means(Scope& scope) {
  const auto at = [&](int dx, int dy) {
    return scope.read(0, min(2 * scope.x() + dx, scope.width(0) - 1), min(2 * scope.y() + dy, scope.height(0) - 1));
  };
  // A mask takes each block's first pixel.
  if (scope.format().type == Type::u8) return at(0, 0);
  const std::array corners{at(0, 0), at(1, 0), at(0, 1), at(1, 1)};
  return per_channel(2,
                     [&](int c) { return ((corners[0][c] + corners[1][c]) + (corners[2][c] + corners[3][c])) * 0.25; });
}

AnyExpr halved(const AnyExpr& image) {
  Draft draft({}, Kind::map, image, block_means);
  draft.resize({(image.shape().width + 1) / 2, (image.shape().height + 1) / 2});
  return draft.finish();
}

/// The inputs are each channel's means, by scale. With several scales, the numbers are their weights.
Pixel combined_scales(Scope& scope) {
  const int scales = scope.options<int>();
  return per_channel(scope.format().channels, [&](int c) {
    if (scales == 0) return scope.read(c)[0];
    Value product = scope.constant(Scalar::f64, 1);
    for (int scale = 0; scale < scales; ++scale) {
      const Value mean = scope.read(c * scales + scale)[0];
      product = product * ir::pow(select(mean < 0, 0, mean), scope.number(scale, Scalar::f64));
    }
    return product;
  });
}

struct Compared {
  AnyExpr input;
  AnyExpr other;
  AnyExpr mask;
  double peak;
};

Compared compared(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  return {input, other_array(shape, arguments), statistic_mask(shape, arguments), peak_of(shape.type, arguments)};
}

/// With no weights, the plain similarity.
AnyExpr similarity(std::string_view step, const Compared& images, const std::vector<Number>& weights) {
  const Shape& shape = images.input.shape();
  const std::size_t scales = std::max<std::size_t>(weights.size(), 1);
  const i64 least_side = ((window_side - 1) << (scales - 1)) + 1;
  if (std::min(shape.width, shape.height) < least_side)
    fail("expected an image of at least {0}x{0}, got {1}", least_side, to_string(shape));
  graph::Node node{.kind = Kind::map, .formula = combined_scales, .numbers = weights};
  for (int channel = 0; channel < shape.channels; ++channel) {
    AnyExpr pair = sum_and_difference(images.input, images.other, channel, images.peak);
    AnyExpr mask = images.mask;
    for (std::size_t scale = 0; scale < scales; ++scale) {
      if (scale > 0) pair = halved(pair);
      if (scale > 0 && mask) mask = halved(mask);
      node.inputs.push_back(mean_similarity(step, pair, mask, scale + 1 == scales).node());
    }
  }
  node.shape = node.inputs[0]->shape;
  node.shape.channels = shape.channels;
  node.shape.order = shape.order;
  node.options.set(static_cast<int>(weights.size()));
  return graph::make_bundle({{"ssim", graph::make_expr(std::move(node))}});
}

AnyExpr ssim(const AnyExpr& input, const Arguments& arguments) {
  return similarity(arguments.step(), compared(input, arguments), {});
}

/// The means of small blocks. A block's row is unrolled, so that its loads are one.
AnyExpr small_block_means(const AnyExpr& image, i64 side) {
  const auto zeros = [](Scope& scope) {
    return per_channel(scope.format().channels,
                       [&](int) { return scope.constant(ir::carrier_of(scope.format().type), 0); });
  };
  const auto add_row = [](Scope& scope) {
    const int length = scope.options<int>();
    const Scalar real = ir::carrier_of(scope.format().type);
    return per_channel(scope.format().channels, [&](int c) {
      Value sum = scope.state(c, real);
      for (int k = 0; k < length; ++k)
        sum = sum + cast(scope.read(0, scope.x() * length + k, scope.y() * length + scope.inner_counter())[c], real);
      return sum;
    });
  };
  const auto means = [](Scope& scope) {
    const Number area = scope.options<int>() * scope.options<int>();
    return per_channel(scope.format().channels,
                       [&](int c) { return scope.state(c, ir::carrier_of(scope.format().type)) * (1 / area); });
  };
  Draft draft = draft_loop({}, image, Size{side, 1}, zeros, add_row, means);
  draft.node.shape.type = real_type(image.shape().type);
  draft.resize({image.shape().width / side, image.shape().height / side});
  return draft.finish(static_cast<int>(side));
}

AnyExpr shrunk_ssim(const AnyExpr& input, const Arguments& arguments) {
  Compared images = compared(input, arguments);
  const Size size = input.shape().size();
  const i64 block = (std::min(size.width, size.height) + shrunk_side / 2) / shrunk_side;
  const auto shrunk = [&](const AnyExpr& image, Interpolation interpolation) {
    const Size blocks{size.width / block, size.height / block};
    return image |
           AnyChain("crop", {{"x", 0}, {"y", 0}, {"width", blocks.width * block}, {"height", blocks.height * block}}) |
           AnyChain("resize", {{"width", blocks.width}, {"height", blocks.height}, {"interpolation", interpolation}});
  };
  if (block > 1) {
    for (AnyExpr* image : {&images.input, &images.other})
      *image = block <= max_unrolled_block
                   ? small_block_means(*image, block)
                   : shrunk(converted(*image, real_type(input.shape().type)), Interpolation::area);
    if (images.mask) images.mask = shrunk(images.mask, Interpolation::nearest);
  }
  return similarity(arguments.step(), images, {});
}

AnyExpr ms_ssim(const AnyExpr& input, const Arguments& arguments) {
  const Size size = arguments.matrix_size("weights");
  const Numbers& weights = arguments["weights"].numbers;
  if (size.height != 1 || weights.size() > max_scales || std::ranges::min(weights) < 0)
    fail("expected a list of at most {} weights, none below 0", max_scales);
  return similarity(arguments.step(), compared(input, arguments), weights);
}

std::vector<Descriptor> steps() {
  return {
      {"ssim",
       "The mean structural similarity per channel, over the 11x11 Gaussian windows that lie inside the image.",
       {other_parameter, peak_parameter, statistic_mask_parameter},
       {},
       ssim},
      {"shrunk_ssim",
       "The same as ssim, of the means of square blocks that bring the shorter side to about 256.",
       {other_parameter, peak_parameter, statistic_mask_parameter},
       {"nppiSSIM"},
       shrunk_ssim},
      {"ms_ssim",
       "The multi-scale structural similarity per channel.",
       {other_parameter,
        {"weights", "an exponent for each scale, the finest first", "[0.0448,0.2856,0.3001,0.2363,0.1333]"},
        peak_parameter,
        statistic_mask_parameter},
       {"nppiMSSSIM", "nppiWMSSSIM"},
       ms_ssim},
  };
}

const Family family("Statistics", steps);

}  // namespace
}  // namespace onepass::ops
