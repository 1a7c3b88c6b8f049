// resize, resize_by, letterbox and crop_resize.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/cache.hpp"
#include "base/shape.hpp"
#include "ops/families.hpp"
#include "ops/geometry/interpolate.hpp"
#include "ops/geometry/move.hpp"
#include "ops/geometry/resize_weights.hpp"

namespace onepass::ops {
namespace {

// Linear finds its positions in fixed point, which is precise at any size and needs no table.
enum AxisSlot { step_slot, offset_slot, bits_slot, unit_slot, axis_slots };

/// The largest magnitude of a source position.
Number reach_of(const Sampling& sampling, i64 to) {
  return std::max(std::abs(sampling.offset), std::abs((to - 1) * sampling.step + sampling.offset));
}

void add_fixed_point_axis(Draft& draft, i64 from, i64 to, const Sampling& sampling) {
  const auto reach = static_cast<std::uint64_t>(std::max<Number>(from, reach_of(sampling, to)));
  const int bits = 61 - static_cast<int>(std::bit_width(reach));
  const auto one = static_cast<Number>(i64{1} << bits);
  for (const Number number : {sampling.step * one, sampling.offset * one, Number{1} * bits, 1 / one})
    draft.add_number(number);
}

Taps fixed_point_taps(Scope& scope, int first_slot, const Value& coordinate, const Value& size) {
  const auto number = [&](AxisSlot slot, Scalar type) { return scope.number(first_slot + slot, type); };
  const Value bits = cast(number(bits_slot, Scalar::i32), Scalar::i64);
  const Value position =
      max(cast(coordinate, Scalar::i64) * number(step_slot, Scalar::i64) + number(offset_slot, Scalar::i64), 0);
  const Value index = cast(position >> bits, Scalar::i32);
  const Scalar real = ir::real_of(scope.format().type);
  const Value fraction = cast(position & ((1 << bits) - 1), real) * number(unit_slot, real);
  Taps taps = taps_around(Interpolation::linear, index, fraction);
  // A row without weight need not come from memory.
  if (first_slot != 0) taps.positions[1] = select(equal(fraction, 0), index, taps.positions[1]);
  for (Value& tap : taps.positions) tap = fold(tap, size);
  return taps;
}

Pixel linear_formula(Scope& scope) {
  const Taps columns = fixed_point_taps(scope, 0, scope.x(), scope.width(0));
  const Taps rows = fixed_point_taps(scope, axis_slots, scope.y(), scope.height(0));
  return interpolate(scope.format().type, columns, rows,
                     [&](const Value& x, const Value& y) { return scope.read(0, x, y); });
}

/// Reads at the starts of the two axes.
Pixel nearest_formula(Scope& scope) {
  const Value column = fold(scope.read(1, scope.x(), 0)[0], scope.width(0));
  return scope.read(0, column, fold(scope.read(3, scope.y(), 0)[0], scope.height(0)));
}

AnyExpr sampled(const AnyExpr& input, const Arguments& arguments, Size size, const Sampling& across,
                const Sampling& down) {
  const Shape& shape = input.shape();
  const ResizeOptions options{arguments.choice<Interpolation>("interpolation"), arguments.choice<bool>("antialias")};
  const bool nearest = options.interpolation == Interpolation::nearest;
  const bool linear = options.interpolation == Interpolation::linear && !options.antialias;
  if (options.antialias && nearest) fail("nearest cannot antialias; use area");
  Draft draft = nearest || linear
                    ? Draft(arguments.step(), Kind::map, input, nearest ? nearest_formula : linear_formula)
                    : draft_resample(arguments.step(), input);
  draft.resize(size);
  check_shape(draft.node.shape);
  const Scalar real = ir::real_of(shape.type);
  const auto add = [&](i64 from, i64 to, const Sampling& sampling) {
    if (linear) return add_fixed_point_axis(draft, from, to, sampling);
    std::string key = "resize";
    append_to_key(key, from, to, options, std::bit_cast<i64>(static_cast<double>(sampling.step)),
                  std::bit_cast<i64>(static_cast<double>(sampling.offset)));
    add_axis(draft, real, key, [&] { return resize_weights(from, to, sampling, options); });
  };
  add(shape.width, size.width, across);
  add(shape.height, size.height, down);
  return draft.finish(ResampleSpec{{}, real});
}

AnyExpr resized(const AnyExpr& input, const Arguments& arguments, Size size) {
  const auto align = arguments.choice<Align>("align");
  if (align != Align::center && arguments.choice<Interpolation>("interpolation") == Interpolation::area) {
    fail("area needs align=center");
  }
  return sampled(input, arguments, size, sampling_for(input.shape().width, size.width, align),
                 sampling_for(input.shape().height, size.height, align));
}

AnyExpr resize_by(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const auto axis = [&](std::size_t k, std::string_view name, i64 from) {
    const double factor = arguments.real_pair("factor").at(k);
    const double shift = arguments.real_pair("shift").at(k);
    const double scaled = factor * static_cast<double>(from);
    if (scaled < 0.5 || factor > max_image_side) {
      fail("expected a factor that leaves at least one of {} pixels and is at most {}, got {}", from, max_image_side,
           factor);
    }
    const i64 to = arguments.has(name) ? arguments.integer(name, 1, max_image_side)
                                       : std::llround(std::clamp<double>(scaled + shift, 1, 2 * max_image_side));
    const Sampling sampling = sampling_by(factor, shift);
    // Far beyond the source there is only its repeated edge, and the tables would grow without need.
    const i64 limit = std::min(16 * from + 4096, 2 * max_image_side);
    if (reach_of(sampling, to) > limit) {
      fail("expected a shift and a {} that keep source positions within {} of 0, got up to {:.0f}", name, limit,
           static_cast<double>(reach_of(sampling, to)));
    }
    return std::pair(to, sampling);
  };
  const auto [width, across] = axis(0, "width", input.shape().width);
  const auto [height, down] = axis(1, "height", input.shape().height);
  return sampled(input, arguments, {width, height}, across, down);
}

Size target_size(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  return {arguments.integer("width", 1, max_image_side), arguments.integer("height", 1, max_image_side)};
}

AnyExpr resize(const AnyExpr& input, const Arguments& arguments) {
  return resized(input, arguments, target_size(input, arguments));
}

AnyExpr letterbox(const AnyExpr& input, const Arguments& arguments) {
  const Size size = target_size(input, arguments);
  const Rect picture = LetterboxTransform(input.shape().size(), size).picture();
  return padded({}, resized(input, arguments, {picture.width, picture.height}), size, {picture.x, picture.y},
                Border::constant, arguments["value"]);
}

/// The taps stay inside both the box and the image, so a whole-pixel box gives what crop and resize give.
Taps box_taps(Scope& scope, const Value& start, const Value& length, const Value& coordinate, const Value& size,
              const Value& source_size) {
  const Scalar real = start.type();
  const Value origin = floor(start);
  const Value first = cast(origin, Scalar::i32);
  const Value low = fold(first, source_size);
  const Value high = max(low, fold(cast(-floor(-(start + length)), Scalar::i32) - 1, source_size));
  const Value position = fma(cast(coordinate, real) + 0.5, length / cast(size, real), start - origin - 0.5);
  Taps taps = taps_at(scope.options<Interpolation>(), position, scope.format().type);
  for (Value& tap : taps.positions) tap = clamp(tap + first, low, high);
  return taps;
}

Pixel crop_resize_formula(Scope& scope) {
  const Type type = scope.format().type;
  const bool indexed = scope.format(0).batched;
  const auto field = [&](int column) {
    const Value value = scope.read(1, column + (indexed ? 1 : 0), scope.item())[0];
    return clamp(cast(value, ir::real_of(type)), -max_image_side / 2, max_image_side / 2);
  };
  const Value item = indexed ? fold(cast(field(-1), Scalar::i32), scope.items(0)) : scope.item();
  const Taps columns = box_taps(scope, field(0), field(2), scope.x(), scope.width(), scope.width(0));
  const Taps rows = box_taps(scope, field(1), field(3), scope.y(), scope.height(), scope.height(0));
  return interpolate(type, columns, rows, [&](const Value& x, const Value& y) { return scope.read(0, {x, y, item}); });
}

AnyExpr crop_resize(const AnyExpr& input, const Arguments& arguments) {
  const AnyExpr boxes = arguments.array("boxes");
  const Shape& list = boxes.shape();
  const bool indexed = input.shape().batched;
  if (list.width != (indexed ? 5 : 4) || list.channels != 1 || list.batched) {
    fail("expected boxes to have a row of {}x, y, width, height for each box, got {}", indexed ? "item, " : "",
         to_string(list));
  }
  if (input.shape().items == 0) fail("expected at least one image, got {}", to_string(input.shape()));
  Draft draft(arguments.step(), Kind::map, input, crop_resize_formula);
  draft.add_input(boxes);
  draft.resize(target_size(input, arguments));
  draft.node.shape.form = Form::image;
  draft.node.shape.batched = true;
  draft.node.shape.items = list.height;
  return draft.finish(arguments.choice<Interpolation>("interpolation"));
}

constexpr std::array<std::string_view, 3> align_names{"center", "corners", "npp"};

std::vector<Descriptor> steps() {
  const Parameter width{"width", "of the result"};
  const Parameter height{"height", "of the result"};
  const Parameter interpolation{"interpolation", "how pixels are blended", "linear", interpolation_names};
  const Parameter antialias{"antialias", "widens the filter when shrinking, as Pillow does", "false", flag_names};
  const Parameter align{"align", "which points of the two images coincide", "center", align_names};
  return {
      {"resize",
       "Scales to a new size.",
       {width, height, interpolation, antialias, align},
       {"nppiResize", "nppiResizeBatch"},
       resize,
       moves_pixels},
      {"resize_by",
       "Scales by exact factors about the top-left corner, and then shifts. Beyond the picture its edge repeats.",
       {{"factor", "one for both axes, or [x,y]"},
        {"shift", "in pixels of the result; one for both axes, or [x,y]", "0"},
        {"width", "of the result; up to the picture's right edge by default", "auto"},
        {"height", "of the result; down to the picture's bottom edge by default", "auto"},
        interpolation,
        antialias},
       {"nppiResizeSqrPixel", "nppiResizeSqrPixel_Advanced", "nppiGetResizeRect", "nppiGetResizeTiledSourceOffset"},
       resize_by,
       moves_pixels},
      {"letterbox",
       "Resizes with the aspect kept, and centres the result between bars.",
       {width, height, {"value", "the colour of the bars", "114"}, interpolation, antialias, align},
       {},
       letterbox,
       moves_pixels},
      {"crop_resize",
       "A batch with one resized crop per box. Where a box leaves the image, the edge repeats.",
       {{"boxes", "an array with a row of x, y, width, height per box; for a batch, each row starts with the item"},
        width,
        height,
        point_interpolation_parameter},
       {"nppiResizeBatch_Advanced"},
       crop_resize,
       moves_pixels},
  };
}

const Family family("Geometry", steps);

}  // namespace
}  // namespace onepass::ops
