#include "algorithms/hog_cells.hpp"
#include "algorithms/hough_votes.hpp"
#include "algorithms/match_template.hpp"
#include "cpu/algorithms/passes_machine.hpp"

namespace onepass::cpu {
namespace {
using algorithms::Match;
using algorithms::Plane;

template <class T, class Score, class Sum>
struct MatchDirectly {
  static constexpr int rows = 4;
  static constexpr int columns = 8;
  using Block = algorithms::DirectSums<T, Sum, rows, columns>;
  using Row = typename Block::Row;
  Match<T, Score> match;
  Plane<Sum> weights;

  void operator()(int group, int band, int item) const {
    const int x = group * columns;
    const int y = band * rows;
    const Plane<T>& image = match.image;
    const int left = x - match.left;
    const int top = y - match.top;
    Block sums{};
    const auto add_up = [&](const auto& read) {
      sums.add_up(match.pattern.width, match.pattern.height, &weights(0, item), match.scoring, read);
    };
    if (image.contains(left, top) &&
        image.contains(left + match.pattern.width + columns - 2, top + match.pattern.height + rows - 2)) {
      const Plane<T> corner = image.from(left, top, item);
      add_up([&](int across, int down, Row& row) {
        if (corner.step != sizeof(T)) {
          EACH_LANE(i, columns) row[i] = corner(across + i, down, 0);
        } else {
          EACH_LANE(i, columns) row[i] = (&corner(across, down, 0))[i];
        }
      });
    } else {
      add_up([&](int across, int down, Row& row) {
        EACH_LANE(i, columns) row[i] = match.pixel(x + across + i, y + down, item);
      });
    }
    sums.put(match, x, y, item);
  }
};

void match_template(PassMachine& machine) {
  algorithms::match_template(
      machine, [&]<class T, class Score, class Sum>(const Match<T, Score>& match, const Plane<Sum>& weights) {
        using Pass = MatchDirectly<T, Score, Sum>;
        machine.each(algorithms::groups_of(Pass::columns, match.scores.width),
                     algorithms::groups_of(Pass::rows, match.scores.height), Pass{match, weights});
      });
}

const Algorithm gradients("describe_gradients", PassMachine::run<algorithms::describe_gradients>);
const Algorithm lines("find_lines", PassMachine::run<algorithms::find_lines>);
const Algorithm matches("match_template", PassMachine::run<match_template>);

}  // namespace
}  // namespace onepass::cpu
