// A costly function from one byte to another has only 256 answers: compute them once and look them up.
#pragma once

#include "ir/program.hpp"

namespace onepass::ir {

struct Tabulated {
  Program program;
  /// Output k is table k's entry for input 0, which runs from 0 to 255.
  Program tables;
};

Tabulated tabulate(const Program& program);

}  // namespace onepass::ir
