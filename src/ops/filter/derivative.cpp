// Filters with fixed kernels: derivatives, high passes and sharpening.
#include <algorithm>

#include "ops/families.hpp"
#include "ops/filter/stencil.hpp"

namespace onepass::ops {
namespace {

struct Orders {
  Slopes slopes;
  u8 x;
  u8 y;
};

Pixel derivative_formula(Scope& scope) {
  const auto orders = choices_of<Orders>(scope);
  return per_channel(scope.format().channels, [&](int c) {
    return to_element(derivative_of(scope, orders.slopes, c, orders.x, orders.y), scope.format().type);
  });
}

AnyExpr derivative(const AnyExpr& input, const Arguments& arguments) {
  const auto [window, slopes] = slopes_of(input, arguments);
  const Orders orders{slopes, static_cast<u8>(arguments.integer("x", 0, 2)),
                      static_cast<u8>(arguments.integer("y", 0, 2))};
  if (orders.x + orders.y == 0) fail("expected an order above 0 for x or for y");
  Draft draft = draft_window(arguments.step(), input, window, derivative_formula);
  draft.node.shape.type = type_or(arguments, slope_type(input.shape().type));
  return finish_window(draft, arguments, orders);
}

/// The weights are the node's structure, a row after another. Rows that are alike share their work.
Pixel fixed_formula(Scope& scope) {
  const Size size = unrolled_size(scope);
  const Scalar real = ir::real_of(scope.format(0).type);
  std::vector<std::vector<int>> rows(size.height);
  for (int k = 0; k < size.width * size.height; ++k)
    rows[k / size.width].push_back(static_cast<i8>(scope.structure()[k]));
  std::vector<int> used(size.height);
  std::ranges::transform(rows, used.begin(), [](const auto& row) { return row != std::vector<int>(row.size()); });
  return per_channel(scope.format().channels, [&](int c) {
    const Value sum = weighted_sum(
        used, [&](int y) { return weighted_sum(rows[y], [&](int x) { return cast(tap_at(scope, c, x, y), real); }); });
    return to_element(sum, scope.format().type);
  });
}

AnyExpr apply_fixed(const AnyExpr& input, const Arguments& arguments, i64 side, const std::vector<i8>& weights) {
  Draft draft = draft_window(arguments.step(), input, anchored({side, side}, arguments), fixed_formula);
  draft.node.structure.assign(weights.begin(), weights.end());
  draft.node.shape.type = type_or(arguments, slope_type(input.shape().type));
  return finish_window(draft, arguments);
}

AnyExpr roberts(const AnyExpr& input, const Arguments& arguments) {
  std::vector<i8> weights(9);
  weights[4] = 1;
  weights[arguments.choice<Diagonal>("diagonal") == Diagonal::down ? 0 : 2] = -1;
  return apply_fixed(input, arguments, 3, weights);
}

i64 three_or_five(const Arguments& arguments) {
  const i64 side = arguments.integer("size", 3, 5);
  if (side == 4) fail("expected a size of 3 or 5, got 4");
  return side;
}

AnyExpr high_pass(const AnyExpr& input, const Arguments& arguments) {
  const i64 side = three_or_five(arguments);
  std::vector<i8> weights(side * side, -1);
  weights[weights.size() / 2] = static_cast<i8>(weights.size() - 1);
  return apply_fixed(input, arguments, side, weights);
}

AnyExpr laplace(const AnyExpr& input, const Arguments& arguments) {
  if (three_or_five(arguments) == 3) return high_pass(input, arguments);
  return apply_fixed(input, arguments, 5,
                     {-1, -3, -4, -3, -1, -3, 0, 6, 0, -3, -4, 6, 20, 6, -4, -3, 0, 6, 0, -3, -1, -3, -4, -3, -1});
}

Pixel sharpen_formula(Scope& scope) {
  const Type type = scope.format().type;
  return per_channel(scope.format().channels, [&](int c) {
    const auto tap = [&](int x, int y) { return cast(tap_at(scope, c, x, y), ir::real_of(type)); };
    const auto sides = [&](int y) { return tap(0, y) + tap(2, y); };
    const auto row = [&](int y) { return sides(y) + tap(1, y); };
    return to_element(fma(row(0) + sides(1) + row(2), -0.125, tap(1, 1) * 2), type);
  });
}

AnyExpr sharpen(const AnyExpr& input, const Arguments& arguments) {
  Draft draft = draft_window(arguments.step(), input, anchored({3, 3}, arguments), sharpen_formula);
  return finish_window(draft, arguments);
}

constexpr std::array<std::string_view, 2> diagonal_names{"down", "up"};

std::vector<Descriptor> steps() {
  constexpr Parameter size{"size", "3 or 5", "3"};
  return {
      {"derivative",
       "A first, second or mixed derivative. It is positive where values grow to the right or downwards.",
       with_anchor({{"x", "the order along a row, 0 to 2", "0"},
                    {"y", "the order down a column", "0"},
                    smoothing_parameter,
                    stencil_size_parameter,
                    slope_type_parameter}),
       {"nppiFilterSobelHoriz", "nppiFilterSobelHorizMask", "nppiFilterSobelVert", "nppiFilterSobelVertMask",
        "nppiFilterSobelCross", "nppiFilterSobelHorizSecond", "nppiFilterSobelVertSecond", "nppiFilterScharrHoriz",
        "nppiFilterScharrVert", "nppiFilterPrewittHoriz", "nppiFilterPrewittVert"},
       derivative,
       is_linear},
      {"roberts",
       "The pixel less its neighbour above and to the left (down), or above and to the right (up).",
       with_anchor({{"diagonal", "the line through the two pixels", {}, diagonal_names}, slope_type_parameter}),
       {"nppiFilterRobertsDown", "nppiFilterRobertsUp"},
       roberts,
       is_linear},
      {"laplace",
       "A Laplacian whose centre weight is positive.",
       with_anchor({size, slope_type_parameter}),
       {"nppiFilterLaplace"},
       laplace,
       is_linear},
      {"high_pass",
       "The sum of the pixel's differences from the others in its window.",
       with_anchor({size, slope_type_parameter}),
       {"nppiFilterHighPass"},
       high_pass,
       is_linear},
      {"sharpen",
       "Twice the pixel, less the mean of its eight neighbours.",
       with_anchor({}),
       {"nppiFilterSharpen"},
       sharpen,
       is_linear},
  };
}

const Family family("Filters", steps);

}  // namespace
}  // namespace onepass::ops
