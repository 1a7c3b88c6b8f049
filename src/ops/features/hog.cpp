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

/// The magnitude of the channel with the largest, and its direction in bins, from the first bin's centre.
Pixel gradient_formula(Scope& scope) {
  const auto slope = [&](int c, int dx, int dy) {
    const Scalar real = ir::real_of(scope.format(0).type);
    return cast(cast(scope.tap(c, dx, dy), real) - cast(scope.tap(c, -dx, -dy), real), Scalar::f32);
  };
  const Slope steepest = steepest_of(scope, Norm::l2, [&](int c) {
    return std::array{slope(c, 1, 0), slope(c, 0, 1)};
  });
  const Value half_turns = atan2(steepest.dy, steepest.dx) * std::numbers::inv_pi;
  return {sqrt(steepest.strength), (half_turns - floor(half_turns)) * scope.number(bins_slot, Scalar::f32) - 0.5};
}

Pixel zero_state(Scope& scope) { return {scope.constant(Scalar::f32, 0)}; }
Pixel last_state(Scope& scope) { return {scope.state(0, Scalar::f32)}; }

/// A row per window, with the bins of each cell. Input 1 has the windows' corners.
Pixel add_to_bin(Scope& scope) {
  const Value cell = scope.x() / whole(scope, bins_slot);
  const Value bin = scope.x() - cell * whole(scope, bins_slot);
  const Value row = cell / whole(scope, across_slot);
  const auto position = [&](int axis, const Value& index, const Value& counter) {
    const Value corner = clamp(scope.read(1, axis, scope.y())[0], -2 * max_image_side, max_image_side);
    return corner + index * whole(scope, cell_slot) + counter;
  };
  const Value x = position(0, cell - row * whole(scope, across_slot), scope.inner_counter());
  const Value y = position(1, row, scope.outer_counter());
  const Value inside_x = fold(x, scope.width(0));
  const Value inside_y = fold(y, scope.height(0));
  const Pixel gradient = scope.read(0, inside_x, inside_y);
  const Value apart = abs(gradient[1] - cast(bin, Scalar::f32));
  const Value share = max(1 - min(apart, scope.number(bins_slot, Scalar::f32) - apart), 0);
  return {scope.state(0, Scalar::f32) + select(equal(x, inside_x) & equal(y, inside_y), gradient[0] * share, 0)};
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
  const Operand& at = arguments["at"];
  for (const Number number : at.numbers) {
    if (number != std::rint(number)) fail("expected at to hold integers, got {}", static_cast<double>(number));
  }
  const AnyExpr corners =
      at.array
          ? arguments.array("at")
          : graph::make_expr(std::make_shared<const graph::Table>(
                Type::i32, arguments.matrix_size("at"), std::vector<double>(at.numbers.begin(), at.numbers.end())));
  const Shape& shape = corners.shape();
  if (shape.width != 2 || shape.channels != 1 || !is_integer(shape.type))
    fail("expected at to have a row of two integers, x and y, for each window, got {}", to_string(shape));
  require_same_items("at", shape, input.shape());
  return converted_to(corners, Type::i32);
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
  const auto finish = [&](Draft& draft, i64 width) {
    draft.node.numbers.assign({Number(bins), Number(cell), Number(block), Number(cells.width)});
    if (width != 0) draft.node.shape = shape_for(input, Type::f32, Form::image, {width, corners.shape().height});
    return draft.finish();
  };

  Draft gradient = draft_neighbourhood({}, input, {3, 3}, gradient_formula);
  gradient.node.shape = image_for(input, Type::f32, 2);
  Draft binned = draft_loop({}, finish(gradient, 0), {cell, cell}, zero_state, add_to_bin, last_state);
  binned.add_input(corners);
  const AnyExpr histograms = finish(binned, cells.width * cells.height * bins);
  Draft squares = draft_loop({}, histograms, {block * bins, block}, zero_state, add_square, last_state);
  Draft descriptors(arguments.step(), Kind::map, histograms, descriptor_formula);
  descriptors.add_input(finish(squares, blocks));
  return finish(descriptors, blocks * block * block * bins);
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
