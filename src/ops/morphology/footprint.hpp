// A structuring element, from a step's arguments.
#pragma once

#include "ops/filter/window.hpp"

namespace onepass::ops {

struct StructuringElement {
  Window window;
  /// A flag for each place, row by row. Empty if all places count, or if the mask is on the device.
  std::string members;
  AnyExpr mask;
  /// Numbers or an array; empty for a flat element.
  Operand weights;

  bool is_flat_rectangle() const { return members.empty() && !mask && weights.empty(); }
  /// Whether a place outside the image always has a member on the edge that stands in for it, so that replicating the
  /// edge is the same as ignoring what lies outside.
  bool covers_its_outside() const;
};

std::vector<Parameter> footprint_parameters();
StructuringElement footprint_of(const AnyExpr& input, const Arguments& arguments);

}  // namespace onepass::ops
