// Histograms of oriented gradients: a formula each for the gradient, the cells, the blocks' norms and the descriptors.
#include <cmath>
#include <numbers>

#include "ir/functions.hpp"
#include "ops/families.hpp"
#include "ops/features/slope.hpp"
#include "ops/filter/window.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

/// Every node has these numbers. `across` counts a window's cells.
enum HogSlot { bins_slot, cell_slot, block_slot, across_slot };
constexpr i64 max_bins = 360;
constexpr i64 max_side = 256;

Value whole(Scope& scope, HogSlot slot) { return assume(scope.number(slot, Scalar::i32), 1, max_image_side); }

/// The magnitude of the strongest channel's gradient, and its direction in bins from the first one's centre. There is a
/// column for each cell, and a row for each of a cell's pixels in each window. Input 1 has the windows' corners.
Pixel gradient_formula(Scope& scope) {
  const Value side = whole(scope, cell_slot);
  const Value line = scope.y() / side;
  const Value window = line / side;
  const Value row = scope.x() / whole(scope, across_slot);
  const auto corner = [&](int axis) { return clamp(scope.read(1, axis, window)[0], -max_image_side, max_image_side); };
  const Value x = (scope.x() - row * whole(scope, across_slot)) * side + (corner(0) + scope.y() - line * side);
  const Value y = row * side + (corner(1) + line - window * side);
  const auto slope = [&](int c, int dx, int dy) {
    const auto at = [&](int sign) {
      return cast(read_bordered(scope, {}, x + sign * dx, y + sign * dy)[c], ir::real_of(scope.format(0).type));
    };
    return cast(at(1) - at(-1), Scalar::f32);
  };
  const Slope steepest = steepest_of(scope, Norm::l2, [&](int c) {
    return std::array{slope(c, 1, 0), slope(c, 0, 1)};
  });
  const Value half_turns = atan2(steepest.dy, steepest.dx) * std::numbers::inv_pi;
  const Value inside = equal(x, fold(x, scope.width(0))) & equal(y, fold(y, scope.height(0)));
  return {select(inside, sqrt(steepest.strength), 0),
          (half_turns - floor(half_turns)) * scope.number(bins_slot, Scalar::f32) - 0.5};
}

Pixel zero_state(Scope& scope) { return {scope.constant(Scalar::f32, 0)}; }
Pixel last_state(Scope& scope) { return {scope.state(0, Scalar::f32)}; }

/// A row per window, with the bins of each cell.
Pixel add_to_bin(Scope& scope) {
  const Value cell = scope.x() / whole(scope, bins_slot);
  const Value bin = scope.x() - cell * whole(scope, bins_slot);
  const Value pixels = whole(scope, cell_slot) * whole(scope, cell_slot);
  const Pixel gradient = scope.read(0, cell, scope.y() * pixels + scope.inner_counter());
  const Value apart = abs(gradient[1] - cast(bin, Scalar::f32));
  const Value share = max(1 - min(apart, scope.number(bins_slot, Scalar::f32) - apart), 0);
  return {fma(gradient[0], share, scope.state(0, Scalar::f32))};
}

/// Where a row of a block's cells starts among its window's bins.
Value first_bin(Scope& scope, const Value& block, const Value& row) {
  const Value blocks_across = whole(scope, across_slot) - whole(scope, block_slot) + 1;
  const Value top = block / blocks_across;
  return ((top + row) * whole(scope, across_slot) + block - top * blocks_across) * whole(scope, bins_slot);
}

Pixel add_square(Scope& scope) {
  const Value bin =
      scope.read(0, first_bin(scope, scope.x(), scope.outer_counter()) + scope.inner_counter(), scope.y())[0];
  return {fma(bin, bin, scope.state(0, Scalar::f32))};
}

Pixel descriptor_formula(Scope& scope) {
  const Value row_length = whole(scope, block_slot) * whole(scope, bins_slot);
  const Value rows = scope.x() / row_length;
  const Value block = rows / whole(scope, block_slot);
  const Value first = first_bin(scope, block, rows - block * whole(scope, block_slot));
  const Value squares = scope.read(1, block, scope.y())[0];
  return {
      select(equal(squares, 0), 0, scope.read(0, first + scope.x() - rows * row_length, scope.y())[0] / sqrt(squares))};
}

/// An i32 image with a row of x, y for each window.
AnyExpr corners_of(const AnyExpr& input, const Arguments& arguments) {
  for (const Number number : arguments["at"].numbers) {
    if (number != std::rint(number)) fail("expected at to hold integers, got {}", static_cast<double>(number));
  }
  const AnyExpr corners = matrix_array(arguments, "at", Type::i32);
  const Shape& shape = corners.shape();
  if (shape.width != 2 || shape.channels != 1 || !is_integer(shape.type))
    fail("expected at to have a row of two integers, x and y, for each window, got {}", to_string(shape));
  require_same_items("at", shape, input.shape());
  return converted(corners, Type::i32);
}

AnyExpr hog(const AnyExpr& input, const Arguments& arguments) {
  require_image(input.shape());
  const i64 bins = arguments.integer("bins", 2, max_bins);
  const i64 cell = arguments.integer("cell", 1, max_side);
  const i64 block = arguments.integer("block", 1, max_side);
  const Size window =
      arguments.has("window") ? arguments.integer_pair("window", 1, max_image_side) : input.shape().size();
  const Size cells{window.width / cell, window.height / cell};
  if (std::min(cells.width, cells.height) < block)
    fail("expected a window of at least one block, {0}x{0}, got {1}x{2}", cell * block, window.width, window.height);
  if (static_cast<Number>(cells.width) * cells.height * block * block * bins > max_image_side)
    fail("expected a descriptor of at most {} values, got a window of {}x{}", max_image_side, window.width,
         window.height);
  const i64 blocks = (cells.width - block + 1) * (cells.height - block + 1);
  const AnyExpr corners = corners_of(input, arguments);
  const i64 windows = corners.shape().height;
  const auto finish = [&](Draft& draft, Size size, int channels = 1) {
    draft.node.numbers.assign({Number(bins), Number(cell), Number(block), Number(cells.width)});
    draft.node.shape = shape_for(input, Type::f32, Form::image, size, channels);
    return draft.finish();
  };

  Draft gradient(arguments.step(), Kind::map, input, gradient_formula);
  gradient.add_input(corners);
  Draft binned = draft_loop(arguments.step(), finish(gradient, {cells.width * cells.height, cell * cell * windows}, 2),
                            {cell * cell, 1}, zero_state, add_to_bin, last_state);
  const AnyExpr histograms = finish(binned, {cells.width * cells.height * bins, windows});
  Draft squares = draft_loop(arguments.step(), histograms, {block * bins, block}, zero_state, add_square, last_state);
  Draft descriptors(arguments.step(), Kind::map, histograms, descriptor_formula);
  descriptors.add_input(finish(squares, {blocks, windows}));
  return finish(descriptors, {blocks * block * block * bins, windows});
}

std::vector<Descriptor> steps() {
  return {{"hog",
           "Histograms of oriented gradients: an f32 row for each window, of overlapping blocks with an L2 norm of 1.",
           {{"window", "n, or [width,height]; the whole image by default", "auto"},
            {"at", "a row of x, y for each window's corner: numbers, or an array", "[0,0]"},
            {"cell", "a cell's side, in pixels", "8"},
            {"block", "a block's side, in cells", "2"},
            {"bins", "directions in half a turn", "9"}},
           {"nppiHistogramOfGradients", "nppiHistogramOfGradientsGetDescriptorsSize"},
           hog}};
}

const Family family("Features", steps);

}  // namespace
}  // namespace onepass::ops
