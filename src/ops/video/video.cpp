// The video steps: each finds its frame and its map, and hands them to `transcode`.
#include <algorithm>

#include "ops/colour/rgb.hpp"
#include "ops/families.hpp"
#include "ops/video/npp_stems.hpp"
#include "ops/video/transcode.hpp"

namespace onepass::ops {
namespace {

constexpr std::array<std::string_view, 4> matrix_names{"bt601", "bt709", "bt2020", "custom"};
constexpr std::array<std::string_view, 4> range_names{"limited", "full", "studio", "analog"};
constexpr auto format_names = [] {
  std::array<std::string_view, yuv_layouts.size()> names;
  std::ranges::transform(yuv_layouts, names.begin(), &YuvLayout::name);
  return names;
}();

/// The user's own map, if that is what the arguments ask for.
std::optional<SampleMap> custom_map(const Arguments& arguments) {
  const bool custom = matrix_names.at(arguments.choice<std::size_t>("matrix")) == "custom";
  if (custom != arguments.has("coefficients")) fail("matrix=custom takes coefficients, and no other does");
  if (custom == arguments.has("range")) {
    fail("{}", custom ? "matrix=custom takes no range"
                      : "expected a range (limited, full, studio or analog), since a guess gives wrong colours");
  }
  if (!custom) return std::nullopt;
  const Size size = arguments.matrix_size("coefficients");
  if (size != Size{4, 3}) fail("expected coefficients in 3 rows of 4, got {} of {}", size.height, size.width);
  SampleMap map{};
  std::ranges::copy(arguments["coefficients"].numbers, map.begin());
  for (const Number entry : map) {
    if (std::abs(entry) > 0x1p64) fail("expected coefficients of at most 2^64, got {}", static_cast<double>(entry));
  }
  return map;
}

SampleMap standard_map(const Arguments& arguments, const Scale& yuv, Type rgb) {
  return yuv_to_rgb(arguments.choice<YuvMatrix>("matrix"), arguments.choice<YuvRange>("range"), yuv, white_of(rgb));
}

Type sample_type(const SourceFrame& frame) {
  return layout_of(frame.format).bits != 0 ? Type::u16 : frame.shape().type;
}
Scale scale_read(const SourceFrame& frame) { return scale_of(layout_of(frame.format), frame.shape().type, true); }
Scale scale_written(const Target& target) { return scale_of(layout_of(target.format), target.type, false); }

Target target_of(const Arguments& arguments, std::string_view name, Type samples) {
  const auto format = arguments.choice<YuvFormat>(name);
  return {format, arguments.has("type") ? arguments.choice<Type>("type") : layout_of(format).element(samples),
          arguments.choice<bool>("planes")};
}

AnyExpr from_nv12(const AnyExpr& input, const Arguments& arguments) {
  const SourceFrame frame =
      checked_frame(YuvFormat::nv12, input,
                    arguments.has("chroma") ? std::vector{arguments.array("chroma")} : std::vector<AnyExpr>());
  const Type type = frame.shape().type;
  return transcode(arguments.step(), frame, standard_map(arguments, scale_read(frame), type), false,
                   {.format = YuvFormat::yuv444, .type = type, .order = Order::rgb});
}

AnyExpr from_yuv(const AnyExpr& input, const Arguments& arguments) {
  const SourceFrame frame = source_frame(arguments.choice<YuvFormat>("format"), input, arguments);
  const ColourLayout layout = colour_layout_of(arguments);
  const Type type = arguments.has("type") ? arguments.choice<Type>("type") : sample_type(frame);
  const std::optional<SampleMap> custom = custom_map(arguments);
  return transcode(arguments.step(), frame,
                   with_rows_in(layout.order, custom ? *custom : standard_map(arguments, scale_read(frame), type)),
                   custom.has_value(), {YuvFormat::yuv444, type, false, layout.order, layout.channels == 4});
}

AnyExpr to_yuv(const AnyExpr& input, const Arguments& arguments) {
  const Shape& shape = input.shape();
  require_colours(shape);
  const Target target = target_of(arguments, "format", shape.type);
  const std::optional<SampleMap> custom = custom_map(arguments);
  const SampleMap map = custom ? *custom : inverse_map(standard_map(arguments, scale_written(target), shape.type));
  return transcode(arguments.step(), checked_frame(YuvFormat::yuv444, input, {}), with_columns_in(shape.order, map),
                   true, target);
}

AnyExpr convert_yuv(const AnyExpr& input, const Arguments& arguments) {
  const SourceFrame frame = source_frame(arguments.choice<YuvFormat>("from"), input, arguments);
  const Target target = target_of(arguments, "to", sample_type(frame));
  const Number gain = scale_written(target).code / scale_read(frame).code;
  return transcode(arguments.step(), frame, {gain, 0, 0, 0, 0, gain, 0, 0, 0, 0, gain, 0}, false, target);
}

AnyExpr ycck_to_cmyk(const AnyExpr& input, const Arguments& arguments) {
  require_inks(input.shape());
  const Scale scale = scale_of(input.shape().type);
  const SampleMap light = yuv_to_rgb(YuvMatrix::bt601, YuvRange::full, scale, scale.white);
  Draft draft(arguments.step(), Kind::map, input, [](Scope& scope) {
    Pixel ycc = read_reals(scope);
    ycc.resize(3);
    Pixel inks = scope.read(0);
    for (int c = 0; c < 3; ++c) {
      const auto entry = [&](int k) { return scope.number(4 * c + k, ycc[0].type()); };
      inks[c] = to_element(weighted_sum(ycc, entry, entry(3)), scope.format().type);
    }
    return inks;
  });
  for (std::size_t k = 0; k < light.size(); ++k) draft.add_number((k % 4 == 3 ? scale.white : 0) - light.at(k));
  return draft.finish();
}

std::vector<Descriptor> steps() {
  const Parameter format{"format", "of the frame", {}, format_names};
  const Parameter matrix{"matrix", "the colour matrix", {}, matrix_names};
  const Parameter range{"range", "of the code values; required unless the matrix is custom", "auto", range_names};
  const Parameter coefficients{"coefficients", "for matrix=custom: a row of 3 weights and a constant for each result",
                               "auto"};
  const Parameter chroma{"chroma", "a separate two-channel chroma plane; the input is then the luma alone", "auto"};
  const Parameter u{"u", "a separate U plane; the input is then the luma alone", "auto"};
  const Parameter v{"v", "a separate V plane", "auto"};
  const Parameter width{"width", "of the frame, where packed rows are padded; v210 needs it", "auto"};
  const Parameter type{"type", "of the result; that of the input's samples, unless the format fixes it", "auto",
                       type_names};
  const Parameter planes{"planes", "gives the planes as parts, at any size, instead of one array", "false", flag_names};
  const Traits on_frames{.sees_alpha = true, .takes_parts = true};
  return {
      {"from_nv12",
       "NV12 to RGB, with the nearest chroma. The input is h * 3 / 2 rows: luma, then interleaved chroma.",
       {{"matrix", "the colour matrix", {}, std::span(matrix_names).first(3)},
        {"range", "the range of the code values", {}, range_names},
        chroma},
       {"nppiNV12ToRGB", "nppiNV12ToRGB_709CSC", "nppiNV12ToRGB_709HDTV"},
       from_nv12},
      {"from_yuv",
       "A video frame to RGB, with the nearest chroma. The input is its planes as parts, or one array.",
       {format, matrix, range, coefficients, colour_layout_parameter, type, chroma, u, v, width},
       stems_from_yuv(),
       from_yuv,
       on_frames},
      {"to_yuv",
       "RGB to a video frame. Chroma is the mean over its pixels, and alpha is dropped.",
       {format, matrix, range, coefficients, type, planes},
       stems_to_yuv(),
       to_yuv,
       {.sees_alpha = true}},
      {"convert_yuv",
       "Changes a video frame's packing, subsampling or depth, without passing through RGB.",
       {{"from", "the input's format", {}, format_names},
        {"to", "the result's", {}, format_names},
        type,
        planes,
        chroma,
        u,
        v,
        width},
       stems_between_formats(),
       convert_yuv,
       on_frames},
      {"ycck_to_cmyk",
       "Decodes the first three channels as a JPEG's YCbCr and inverts them. K stays as it is.",
       {},
       {"nppiYCCKToCMYK_JPEG_601"},
       ycck_to_cmyk},
  };
}

const Family family("Video", steps);

}  // namespace
}  // namespace onepass::ops
