#include <cmath>

#include "algorithms/hog_cells.hpp"
#include "ops/families.hpp"
#include "ops/filter/window.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

constexpr i64 max_bins = 360;
constexpr i64 max_side = 256;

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
  using namespace algorithms;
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
  if (cells.width * cells.height * windows > max_indexed_pixels)
    fail("expected at most {} cells in all, got {} windows of {}x{}", max_indexed_pixels, windows, cells.width,
         cells.height);
  const Type type = input.shape().type == Type::u8 ? Type::u8 : real_type(input.shape().type);
  std::vector<Number> numbers(down_slot + 1);
  numbers[bins_slot] = bins;
  numbers[cell_slot] = cell;
  numbers[block_slot] = block;
  numbers[across_slot] = cells.width;
  numbers[down_slot] = cells.height;
  return run_algorithm(arguments.step(), "describe_gradients", {converted(input, type), corners}, numbers,
                       {shape_for(input, Type::f32, Form::image, {blocks * block * block * bins, windows})})[0];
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
