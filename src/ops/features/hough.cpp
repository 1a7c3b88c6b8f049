#include <algorithm>
#include <cmath>
#include <numbers>

#include "algorithms/hough_votes.hpp"
#include "ops/families.hpp"
#include "ops/regions/links.hpp"

namespace onepass::ops {
namespace {

constexpr double half_turn = 180;
constexpr double max_cells = 1 << 28;
/// Beyond this, the rounding of an f32 could move a vote by a bin.
constexpr double max_distance_bins = 1 << 20;

double positive(const Arguments& arguments, std::string_view name) {
  const double value = arguments.real(name);
  if (value <= 0) fail("expected {} to be above 0, got {}", name, value);
  return value;
}

/// The first and the last multiple of `step` in the range, within `limit` steps of 0.
std::array<double, 2> steps_within(const Arguments& arguments, std::string_view name, double step, double limit) {
  if (!arguments.has(name)) return {-limit, limit};
  constexpr double rounding = 1e-9;
  const auto [least, most] = arguments.real_pair(name);
  if (least > most) fail("expected {} to be [least,most], got [{},{}]", name, least, most);
  return {std::clamp(std::ceil(least / step - rounding), -limit, limit),
          std::clamp(std::floor(most / step + rounding), -limit, limit)};
}

AnyExpr normals(i64 angles, double rho_step, double theta_step) {
  std::vector<double> table(2 * angles);
  for (i64 k = 0; k < angles; ++k) {
    const double theta = static_cast<double>(k) * theta_step * std::numbers::pi / half_turn;
    table[k] = std::cos(theta) / rho_step;
    table[angles + k] = std::sin(theta) / rho_step;
  }
  return graph::make_expr(std::make_shared<const graph::Table>(Type::f32, Size{angles, 2}, table));
}

AnyExpr hough_lines(const AnyExpr& input, const Arguments& arguments) {
  using namespace algorithms;
  require_indexable(input.shape());
  const auto width = static_cast<double>(input.shape().width);
  const auto height = static_cast<double>(input.shape().height);
  const double rho_step = positive(arguments, "rho_step");
  const double theta_step = positive(arguments, "theta_step");
  const double angles = std::max(std::ceil(half_turn / theta_step - 1e-9), 1.0);
  const double farthest = std::ceil(std::hypot(width, height) / rho_step) + 1;
  // A bin is a band, which crosses each row or each column in a few pixels. Rounding may widen it by a half.
  const double most_votes =
      std::min(width * height, std::max(width, height) * std::ceil(1.5 * std::numbers::sqrt2 * rho_step));
  if (farthest > max_distance_bins || angles * (2 * farthest + most_votes) > max_cells) {
    fail("expected steps that make at most {} distances and {} cells, got {} and {}", max_distance_bins, max_cells,
         farthest, angles * (2 * farthest + most_votes));
  }
  const i64 capacity = arguments.integer("capacity", 1, max_capacity);
  std::vector<Number> numbers(theta_step_slot + 1);
  numbers[capacity_slot] = capacity;
  numbers[threshold_slot] = arguments.integer("threshold", 1, greatest_int);
  numbers[farthest_slot] = farthest;
  numbers[most_votes_slot] = most_votes;
  std::ranges::copy(steps_within(arguments, "rho", rho_step, farthest), &numbers[first_bin_slot]);
  std::ranges::copy(steps_within(arguments, "theta", theta_step, angles), &numbers[first_angle_slot]);
  numbers[rho_step_slot] = rho_step;
  numbers[theta_step_slot] = theta_step;
  return bundle_lists(run_listing(arguments.step(), "find_lines",
                                  {as_mask(input), normals(static_cast<i64>(angles), rho_step, theta_step)}, numbers,
                                  {list_for(input, Type::f32, capacity, 2), list_for(input, Type::i32, capacity)}),
                      {"lines", "votes"});
}

std::vector<Descriptor> steps() {
  return {{"hough_lines",
           "Straight lines through the pixels that are not zero, the strongest first: count, overflow, lines, votes.",
           {{"threshold", "the fewest pixels on a line"},
            {"capacity", "the most lines that are kept"},
            {"rho_step", "between distances from the origin, in pixels", "1"},
            {"theta_step", "between angles of the normal, in degrees", "1"},
            {"rho", "[least,most] of the lines that count; any by default", "auto"},
            {"theta", "likewise", "auto"}},
           {"nppiFilterHoughLine", "nppiFilterHoughLineRegion"},
           hough_lines}};
}

const Family family("Features", steps);

}  // namespace
}  // namespace onepass::ops
