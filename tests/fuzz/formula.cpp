// A formula either is refused, or gives terms that refer only to earlier ones.
#include <onepass/error.hpp>

#include "fuzz.hpp"
#include "ops/formula/functions.hpp"
#include "ops/formula/parser.hpp"

using namespace onepass::ops;

void fuzz(std::string_view input) {
  ParsedFormula formula;
  try {
    formula = parse_formula(input);
  } catch (const onepass::SyntaxError&) {
    return;
  }
  for (int index = 0; index < std::ssize(formula.terms); ++index) {
    const auto [kind, which, args] = formula.terms[index];
    const int arity = kind == Term::Kind::call ? formula_functions()[which].arity : kind == Term::Kind::result ? 1 : 0;
    for (int k = 0; k < arity; ++k) require(args.at(k) >= 0 && args.at(k) < index);
    if (kind == Term::Kind::number) require(args[0] < std::ssize(formula.numbers));
  }
}
