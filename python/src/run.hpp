// Running expressions for Python.
#pragma once

#include "chain.hpp"

namespace onepass::python {

inline bool is_sequence(nb::handle object) {
  return nb::isinstance<nb::tuple>(object) || nb::isinstance<nb::list>(object);
}

struct RunRequest {
  nb::handle out;
  nb::handle stream;
  bool fuse = true;
};

/// A result for each expression: an Array, or a named tuple of its parts. `out` holds the same, or is None.
std::vector<nb::object> run_together(std::span<const PyExpr> exprs, const RunRequest& request);

/// The same for one input. A repeated call on arrays of one shape skips building and planning.
nb::object run_chain(const PyChain& chain, const PyExpr& input, const RunRequest& request);

/// Items that share their launches. The results are a list, or one batch if `stack` is set or `out` is one array.
nb::object run_items(std::span<const PyExpr> items, const RunRequest& request, bool stack);

}  // namespace onepass::python
