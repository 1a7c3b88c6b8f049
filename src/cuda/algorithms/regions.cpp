#include "algorithms/basins.hpp"
#include "algorithms/marks.hpp"
#include "algorithms/nearest_sites.hpp"
#include "algorithms/outlines.hpp"
#include "algorithms/region_totals.hpp"
#include "cuda/algorithms/passes_machine.hpp"

namespace onepass::cuda {
namespace {

const Algorithm components("label_components", PassMachine::run<algorithms::label_components>);
const Algorithm marked("mask_marked_components", PassMachine::run<algorithms::mask_marked_components>);
const Algorithm basins("find_basins", PassMachine::run<algorithms::find_basins>);
const Algorithm totals("measure_regions", PassMachine::run<algorithms::measure_regions>);
const Algorithm sites("find_nearest_sites", PassMachine::run<algorithms::find_nearest_sites>);
const Algorithm outlines("trace_outlines", PassMachine::run<algorithms::trace_outlines>);

}  // namespace
}  // namespace onepass::cuda
