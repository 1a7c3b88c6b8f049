// Each family lists its own steps.
#pragma once

#include <onepass/descriptor.hpp>

namespace onepass::ops {

std::vector<Descriptor> arithmetic_steps();
std::vector<Descriptor> convert_steps();
std::vector<Descriptor> colour_steps();
std::vector<Descriptor> compare_steps();
std::vector<Descriptor> move_steps();
std::vector<Descriptor> resize_steps();
std::vector<Descriptor> warp_steps();
std::vector<Descriptor> linear_filter_steps();
std::vector<Descriptor> rank_filter_steps();
std::vector<Descriptor> statistics_steps();

}  // namespace onepass::ops
