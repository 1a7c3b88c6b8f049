// Python's chains, and their arguments.
#pragma once

#include <onepass/chain.hpp>

#include "values.hpp"

namespace onepass::python {

struct Shortcut;

struct PyChain {
  AnyChain chain;
  /// The Expr or Array behind each operand that is not numbers.
  std::vector<nb::object> operands;

  /// For a call like the last.
  mutable std::shared_ptr<const Shortcut> shortcut;

  nb::handle operand_for(const AnyExpr& expr) const;
};

PyChain make_step(std::string_view name, const nb::dict& arguments);
PyChain parse_chain(std::string_view text, const nb::callable& lookup);
PyChain join(PyChain first, const PyChain& second);
/// A name and a dict of arguments for each step, from which `make_step` makes it again.
nb::list steps_of(const PyChain& chain);

PyExpr apply(PyExpr input, const PyChain& chain);
/// The chain as `apply` runs it on this input, with numbers in place of the host arrays that stand for them.
AnyChain resolved(PyExpr input, const PyChain& chain);

}  // namespace onepass::python
