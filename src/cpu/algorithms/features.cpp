#include <algorithm>
#include <cstring>
#include <vector>

#include "algorithms/hog_cells.hpp"
#include "algorithms/hough_votes.hpp"
#include "algorithms/match_template.hpp"
#include "cpu/algorithms/passes_machine.hpp"

namespace onepass::cpu {
namespace {
using algorithms::Match;
using algorithms::Plane;

using IntRow [[gnu::vector_size(32)]] = int;
using RealRow [[gnu::vector_size(32)]] = f64;

/// A tile of scores. Its pixels are first brought into the type of the sums, with zeros outside the image.
template <class T, class Score, class Sum>
struct MatchDirectly {
  static constexpr int side = 72;
  static constexpr int rows = 6;
  using Row = std::conditional_t<std::is_integral_v<Sum>, IntRow, RealRow>;
  static constexpr int columns = sizeof(Row) / sizeof(Sum);
  Match<T, Score> match;
  Plane<Sum> weights;

  void operator()(int tile_x, int tile_y, int item) const {
    const int left = tile_x * side;
    const int top = tile_y * side;
    const int pitch = side + match.pattern.width - 1;
    const std::vector<Sum> tile =
        pixels(left - match.left, top - match.top, pitch, side + match.pattern.height - 1, item);
    for (int y = 0; y < std::min(side, match.scores.height - top); y += rows) {
      for (int x = 0; x < std::min(side, match.scores.width - left); x += columns) {
        const Sum* corner = &tile[y * pitch + x];
        algorithms::DirectSums<T, Row, rows> sums{};
        sums.add_up(
            match.pattern.width, match.pattern.height, &weights(0, item), match.scoring,
            [&](int across, int down, Row& row) { std::memcpy(&row, corner + down * pitch + across, sizeof row); });
        for (int k = 0; k < rows; ++k) {
          for (int i = 0; i < columns; ++i)
            match.template put<Sum>(left + x + i, top + y + k, item, sums.products[k][i],
                                    {sums.values[k][i], sums.squares[k][i]});
        }
      }
    }
  }

  std::vector<Sum> pixels(int left, int top, int width, int height, int item) const {
    const Plane<T>& image = match.image;
    std::vector<Sum> tile(width * height);
    for (int y = std::max(-top, 0); y < std::min(height, image.height - top); ++y) {
      for (int x = std::max(-left, 0); x < std::min(width, image.width - left); ++x)
        tile[y * width + x] = image(left + x, top + y, item);
    }
    return tile;
  }
};

void match_template(PassMachine& machine) {
  algorithms::match_template(
      machine, [&]<class T, class Score, class Sum>(const Match<T, Score>& match, const Plane<Sum>& weights) {
        using Pass = MatchDirectly<T, Score, Sum>;
        machine.each(algorithms::groups_of(Pass::side, match.scores.width),
                     algorithms::groups_of(Pass::side, match.scores.height), Pass{match, weights});
      });
}

const Algorithm gradients("describe_gradients", PassMachine::run<algorithms::describe_gradients>);
const Algorithm lines("find_lines", PassMachine::run<algorithms::find_lines>);
const Algorithm matches("match_template", PassMachine::run<match_template>);

}  // namespace
}  // namespace onepass::cpu
