// The cases in bench/cases, taken apart into the steps and the arguments that they use.
#pragma once

#include "cases/case.hpp"

namespace onepass::test {

/// A step's arguments, one per parameter. An array is there by its name, in `text`.
struct Use {
  const Descriptor* step;
  std::vector<Operand> arguments;
};

std::vector<Use> uses_in(const std::string& steps, Size size);

const std::vector<const bench::Case*>& cases_of(const Descriptor& step);

/// What any case gives to a parameter of this name, apart from arrays.
const std::vector<Operand>& values_given_to(std::string_view parameter);

}  // namespace onepass::test
