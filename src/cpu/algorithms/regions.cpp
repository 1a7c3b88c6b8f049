#include "algorithms/basins.hpp"
#include "algorithms/marks.hpp"
#include "algorithms/nearest_sites.hpp"
#include "algorithms/outlines.hpp"
#include "algorithms/region_totals.hpp"
#include "cpu/algorithms/passes_machine.hpp"

namespace onepass::cpu {
namespace {

const Algorithm components("label_components", PassMachine::run_in_turns<algorithms::label_components>);
const Algorithm marked("mask_marked_components", PassMachine::run_in_turns<algorithms::mask_marked_components>);
const Algorithm basins("find_basins", PassMachine::run_in_turns<algorithms::find_basins>);
const Algorithm totals("measure_regions", PassMachine::run_in_turns<algorithms::measure_regions>);
const Algorithm sites("find_nearest_sites", PassMachine::run_in_turns<algorithms::find_nearest_sites>);
const Algorithm outlines("trace_outlines", PassMachine::run_in_turns<algorithms::trace_outlines>);

}  // namespace
}  // namespace onepass::cpu
