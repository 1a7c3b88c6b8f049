// One descriptor per step drives the text form, the command line, the reference page and the test sweep.
#pragma once

#include <onepass/expr.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace onepass {

namespace ops {
class Arguments;
}

struct Parameter {
  std::string_view name;
  std::string_view summary;
  /// In the text form. Empty if the argument is required; "auto" if the step works it out.
  std::string_view fallback = {};
  /// The words that it accepts, in the order of the matching C++ enum.
  std::span<const std::string_view> choices = {};
};

struct Descriptor {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  /// The stems of the NPP functions that the step replaces.
  std::vector<std::string_view> npp;
  AnyExpr (*build)(const AnyExpr& input, const ops::Arguments& arguments);
};

const std::vector<Descriptor>& descriptors();
/// Throws a SyntaxError if there is no such step.
const Descriptor& descriptor(std::string_view name);

}  // namespace onepass
