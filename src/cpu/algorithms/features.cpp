#include "algorithms/hough_votes.hpp"
#include "algorithms/match_template.hpp"
#include "cpu/algorithms/passes_machine.hpp"

namespace onepass::cpu {
namespace {

const Algorithm lines("find_lines", PassMachine::run<algorithms::find_lines>);
const Algorithm matches("match_template", PassMachine::run<algorithms::match_template>);

}  // namespace
}  // namespace onepass::cpu
