// Steps that mix the channels of a pixel.
#include <onepass/steps/colour_space.hpp>

#include "ops/colour/rgb.hpp"
#include "ops/families.hpp"

namespace onepass::ops {
namespace {

struct TwistSpec {
  bool has_constants;
  bool on_device;
  /// How many channels have weights.
  u8 weights;
};

Pixel twist_formula(Scope& scope) {
  const auto spec = scope.options<TwistSpec>();
  Pixel pixel = read_reals(scope);
  pixel.resize(spec.weights);
  const Scalar real = pixel[0].type();
  return per_channel(scope.format().channels, [&](int row) {
    const auto entry = [&](int column) {
      if (spec.on_device) return cast(scope.read(1, column, row)[0], real);
      return scope.number(row * (spec.weights + (spec.has_constants ? 1 : 0)) + column, real);
    };
    return to_element(weighted_sum(pixel, entry, spec.has_constants ? entry(spec.weights) : 0), scope.format().type);
  });
}

AnyExpr color_twist(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  Draft draft(arguments.step(), Kind::map, input, twist_formula);
  const bool on_device = static_cast<bool>(arguments["matrix"].array);
  const Size size = on_device ? arguments.array("matrix").shape().size() : arguments.matrix_size("matrix");
  if (size.height < 1 || size.height > max_channels || size.width < shape.channels || size.width > shape.channels + 1) {
    fail("expected a matrix with 1 to {} rows of {}, or of {} with constants; got {} of {}", max_channels,
         shape.channels, shape.channels + 1, size.height, size.width);
  }
  if (on_device) {
    const AnyExpr matrix = arguments.array("matrix");
    if (matrix.shape().channels != 1) fail("expected a matrix with one channel, got {}", to_string(matrix.shape()));
    require_same_items("matrix", matrix.shape(), shape);
    draft.add_input(matrix);
  }
  draft.node.numbers = arguments["matrix"].numbers;
  if (size.height != shape.channels) draft.set_channels(static_cast<int>(size.height), Order::unnamed);
  return draft.finish(TwistSpec{size.width > shape.channels, on_device, shape.channels});
}

Pixel gray_formula(Scope& scope) {
  const Format& format = scope.format(0);
  if (format.channels < 3) return {scope.read(0)[0]};
  const Pixel rgb = ordered(read_reals(scope), format.order);
  const auto [red, blue] = luma_shares[0];
  return {mean_to_element(fma(rgb[2], blue, fma(rgb[1], 1 - red - blue, rgb[0] * red)), format.type)};
}

AnyExpr gray(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, gray_formula);
  draft.set_channels(1, Order::unnamed);
  if (!arguments.has("weights")) return draft.finish();
  const int channels = input.shape().channels;
  const Size given = arguments.matrix_size("weights");
  if (given != Size{channels, 1} && given != Size{std::min(channels, 3), 1}) {
    fail("expected a weight for each of {} channels, got {}", channels, given.width * given.height);
  }
  draft.node.formula = twist_formula;
  draft.node.numbers = arguments["weights"].numbers;
  return draft.finish(TwistSpec{false, false, static_cast<u8>(given.width)});
}

Pixel gradient_formula(Scope& scope) {
  const auto norm = scope.options<ChannelNorm>();
  const Pixel pixel = read_reals(scope);
  Value total = norm == ChannelNorm::l2 ? pixel[0] * pixel[0] : abs(pixel[0]);
  for (const Value& value : std::span(pixel).subspan(1)) {
    total = norm == ChannelNorm::l2   ? fma(value, value, total)
            : norm == ChannelNorm::l1 ? total + abs(value)
                                      : max(total, abs(value));
  }
  if (norm != ChannelNorm::max) total = total * (1.0 / static_cast<double>(pixel.size()));
  return {to_element(norm == ChannelNorm::l2 ? sqrt(total) : total, scope.format().type)};
}

AnyExpr gradient_to_gray(const AnyExpr& input, const Arguments& arguments) {
  Draft draft(arguments.step(), Kind::map, input, gradient_formula);
  draft.set_channels(1, Order::unnamed);
  return draft.finish(arguments.choice<ChannelNorm>("norm"));
}

Pixel cmyk_formula(Scope& scope) {
  const Format& format = scope.format();
  const Number white = white_of(format.type);
  Pixel light = read_reals(scope);
  for (Value& ink : light) ink = scope.options<bool>() ? ink : white - ink;
  const Value share = light[3] * (1 / white);
  const Pixel rgb = per_channel(3, [&](int c) { return to_element(light[c] * share, format.type); });
  return with_opaque_alpha(scope, ordered(rgb, format.order));
}

AnyExpr from_cmyk(const AnyExpr& input, const Arguments& arguments) {
  require_inks(input.shape());
  Draft draft(arguments.step(), Kind::map, input, cmyk_formula);
  const auto [channels, order] = colour_layout_of(arguments);
  draft.set_channels(channels, order);
  return draft.finish(arguments.choice<bool>("inverted"));
}

constexpr std::array<std::string_view, 3> norm_names{"l1", "l2", "max"};

std::vector<Descriptor> steps() {
  return {
      {"gray",
       "0.299 R + 0.587 G + 0.114 B. Alpha is dropped, and a gray image stays as it is.",
       {{"weights", "others, one for each stored channel; three leave out the fourth", "auto"}},
       {"nppiRGBToGray", "nppiColorToGray"},
       gray},
      {"gradient_to_gray",
       "Merges the channels of a gradient into one.",
       {{"norm", "the mean magnitude, the root mean square, or the largest magnitude", {}, norm_names}},
       {"nppiGradientColorToGray"},
       gradient_to_gray},
      {"color_twist",
       "Multiplies each pixel by a matrix, which has a row for each channel of the result.",
       {{"matrix", "rows of a weight per channel, and optionally a constant; numbers, an array, or a batch of arrays"}},
       {"nppiColorTwist", "nppiColorTwist32f", "nppiColorTwist32fC"},
       color_twist},
      {"from_cmyk",
       "CMYK to RGB without a colour profile: R = (white - C) * (white - K) / white.",
       {{"inverted", "each channel holds white minus its ink, as in Adobe's JPEG files", "false", flag_names},
        colour_layout_parameter},
       {"nppiCMYKOrYCCKToRGB_JPEG", "nppiCMYKOrYCCKToBGR_JPEG"},
       from_cmyk},
  };
}

const Family family("Colour", steps);

}  // namespace
}  // namespace onepass::ops
