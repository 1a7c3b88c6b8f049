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
  /// Whether its value is a formula rather than numbers or an array.
  bool is_text = false;
};

/// What a step takes besides an array of real numbers.
struct Traits {
  /// Otherwise a complex input is refused.
  bool complex = false;
  /// Otherwise an alpha that is kept is hidden from the step, and put back if the result is still a colour image.
  bool sees_alpha = false;
  /// Otherwise an input with several parts is refused.
  bool takes_parts = false;
};

struct Descriptor {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  /// The stems of the NPP functions that the step replaces.
  std::vector<std::string_view> npp;
  AnyExpr (*build)(const AnyExpr& input, const ops::Arguments& arguments);
  Traits traits = {};
  /// Its heading on the reference page.
  std::string_view family = {};
};

const std::vector<Descriptor>& descriptors();
/// Throws a SyntaxError if there is no such step.
const Descriptor& descriptor(std::string_view name);

}  // namespace onepass
