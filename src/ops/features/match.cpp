#include <bit>
#include <cmath>
#include <numbers>
#include <onepass/steps/features.hpp>

#include "algorithms/match_template.hpp"
#include "base/math.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"
#include "ops/kept_alpha.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

static_assert(static_cast<int>(Similarity::correlation) == algorithms::match_correlation &&
              static_cast<int>(Similarity::coefficient) == algorithms::match_coefficient);

/// The log of the tile side that does the least work along an axis, where a tile serves `copies` stretches of it.
int tile_bits(i64 scores, i64 pattern, int copies) {
  constexpr i64 cached_side = 512;
  constexpr int other_work = 8;
  const auto work = [&](int bits) {
    return (ceil_div(scores, copies * ((i64{1} << bits) - pattern + 1)) << bits) * (bits + other_work);
  };
  const auto bits_for = [](i64 side) { return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(side - 1))); };
  int best = bits_for(std::max<i64>(pattern, 2));
  for (int bits = best + 1; bits <= bits_for(std::max(cached_side, pattern * 3 / 2)); ++bits)
    best = work(bits) < work(best) ? bits : best;
  return best;
}

AnyExpr twiddles(int side_bits) {
  const i64 steps = i64{1} << (side_bits - 1);
  std::vector<double> table(2 * steps);
  for (i64 k = 0; k < steps; ++k) {
    const Number angle = -std::numbers::pi_v<Number> * k / steps;
    table[k] = static_cast<double>(std::cos(angle));
    table[steps + k] = static_cast<double>(std::sin(angle));
  }
  return graph::make_expr(std::make_shared<const graph::Table>(Type::f64, Size{steps, 2}, table));
}

AnyExpr checked_template(const Shape& image, const Arguments& arguments) {
  AnyExpr pattern = arguments.array("template");
  if (pattern.shape().keeps_alpha && image.channels == 3) pattern = without_alpha(pattern);
  const Shape& shape = pattern.shape();
  require_image(shape);
  require_same_items("template", shape, image);
  if (shape.type != image.type || shape.channels != image.channels || shape.complex ||
      (shape.order != Order::unnamed && image.order != Order::unnamed && shape.order != image.order)) {
    fail("expected a template with the elements and channels of {}, got {}", to_string(image), to_string(shape));
  }
  if (std::max(shape.width, shape.height) > max_window_side)
    fail("expected a template of at most {0}x{0}, got {1}", max_window_side, to_string(shape));
  return pattern;
}

AnyExpr match_template(const AnyExpr& given, const Arguments& arguments) {
  using namespace algorithms;
  const AnyExpr input = given.shape().keeps_alpha ? without_alpha(given) : given;
  const Shape& image = input.shape();
  require_indexable(image);
  const AnyExpr pattern = checked_template(image, arguments);
  const Size size = pattern.shape().size();
  const auto mode = arguments.choice<MatchMode>("mode");
  const auto overhang = [&](i64 side) {
    return mode == MatchMode::valid ? 0 : mode == MatchMode::same ? side / 2 : side - 1;
  };
  const int growth = static_cast<int>(mode) - static_cast<int>(MatchMode::same);
  const Type type = image.type == Type::u8 ? Type::u8 : real_type(image.type);
  Shape scores = image;
  scores.form = Form::image;
  scores.type = type == Type::f64 ? Type::f64 : Type::f32;
  scores.width += growth * (size.width - 1);
  scores.height += growth * (size.height - 1);
  if (scores.width < 1 || scores.height < 1)
    fail("expected a template that fits in {}, got {}", to_string(image), to_string(pattern.shape()));

  const int width_bits = tile_bits(scores.width, size.width, 1);
  const int height_bits = tile_bits(scores.height, size.height, 2);
  std::vector<Number> numbers(tile_height_slot + 1);
  numbers[measure_slot] = arguments.choice<int>("measure");
  numbers[normalize_slot] = arguments.choice<int>("normalize");
  numbers[overhang_x_slot] = overhang(size.width);
  numbers[overhang_y_slot] = overhang(size.height);
  numbers[whole_slot] = is_integer(image.type) ? 1 : 0;
  numbers[tile_width_slot] = width_bits;
  numbers[tile_height_slot] = height_bits;
  return run_algorithm(arguments.step(), "match_template",
                       {converted(input, type), converted(pattern, type), twiddles(std::max(width_bits, height_bits))},
                       numbers, {scores})[0];
}

constexpr std::array<std::string_view, 3> measure_names{"squared_difference", "correlation", "coefficient"};
constexpr std::array<std::string_view, 3> mode_names{"valid", "same", "full"};

std::vector<Descriptor> steps() {
  return {
      {"match_template",
       "How well a template fits at each place, per channel. It gives f32, or f64 for f64 and integers over 16 bits.",
       {{"template", "an array with the input's elements and channels"},
        {"measure", "the coefficient is the correlation with the means taken out", "coefficient", measure_names},
        {"normalize", "whether to divide by both norms", "true", flag_names},
        {"mode", "the places: wholly inside, centred on each pixel, or any that overlap", "valid", mode_names}},
       {"nppiSqrDistanceFull_Norm", "nppiSqrDistanceSame_Norm", "nppiSqrDistanceValid_Norm", "nppiCrossCorrFull_Norm",
        "nppiCrossCorrSame_Norm", "nppiCrossCorrValid", "nppiCrossCorrValid_Norm", "nppiCrossCorrFull_NormLevel",
        "nppiCrossCorrFull_NormLevelAdvanced", "nppiCrossCorrSame_NormLevel", "nppiCrossCorrSame_NormLevelAdvanced",
        "nppiCrossCorrValid_NormLevel", "nppiCrossCorrValid_NormLevelAdvanced"},
       match_template,
       // Scores are no colours, so a kept alpha is dropped.
       {.sees_alpha = true}}};
}

const Family family("Features", steps);

}  // namespace
}  // namespace onepass::ops
